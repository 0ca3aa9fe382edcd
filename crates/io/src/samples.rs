//! Measurements of nodes, and their reading as a recording or as replicates.

mod units;

use blockshift_network::correlation::{Spread, canonical_order, factor, whiten};
use blockshift_network::{Layout, Nodes, Sampling, Series, Snapshot};
use faer::Mat;
use foldhash::HashSet;
use rayon::prelude::*;

use self::units::{cut, drop_unused_times};
use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::labels::{Labels, numbered};
use crate::time::Axis;
use crate::{Account, Array, Names, ReadOptions, TimeFormat, limits};

/// Two observations always correlate perfectly.
const FEWEST_OBSERVATIONS: usize = 3;
/// Beyond this, sums of squares overflow.
const LARGEST_VALUE: f64 = 1e100;

/// Observations of named nodes. NaN is a missing value.
pub struct Samples {
    pub names: Vec<String>,
    /// Observation by observation.
    values: Vec<f64>,
    times: Option<Vec<String>>,
    /// Whether the times only name the rows, whose own order counts unless they are numbers or dates.
    pub keeps_order: bool,
}

impl Samples {
    /// Takes observations in rows, or with `--transpose` in columns.
    pub fn new(array: Array, names: Names, options: &ReadOptions, account: &mut Account) -> Result<Self> {
        let array = if options.transpose { array.transposed() } else { array };
        let &[observations, nodes] = &array.shape[..] else {
            let found = format!("an array of {} is not a table of observations by nodes", array.size());
            return Err(
                ErrorKind::Malformed.error(found, "give each scan a file, or drop --samples for networks")
            );
        };
        if nodes < 2 || observations < FEWEST_OBSERVATIONS {
            let found = format!("{observations} observations of {nodes} nodes are too few to correlate");
            return Err(ErrorKind::Malformed
                .error(found, "put observations in rows and nodes in columns, or add --transpose"));
        }
        if nodes > observations && names.nodes.is_none() && !options.transpose {
            account.note(format!("Read {nodes} columns as nodes; if nodes are the rows, add --transpose."));
        }
        let times = names.times.is_some().then(|| names.times(observations)).transpose()?;
        let samples = Self {
            names: distinct(names.nodes(nodes)?, account),
            values: array.into_rows(),
            times,
            keeps_order: false,
        };
        samples.check().map(|()| samples)
    }

    fn check(&self) -> Result<()> {
        let n = self.names.len();
        if self.values.iter().fold(false, |found, value| found | (value.abs() > LARGEST_VALUE)) {
            let at = self.values.iter().position(|value| value.abs() > LARGEST_VALUE).unwrap_or(0);
            let found = format!(
                "observation {} of {} is {:e}",
                at / n + 1,
                quoted(&self.names[at % n]),
                self.values[at]
            );
            return Err(ErrorKind::Malformed
                .error(found, "write NaN for a missing value, and add 1 before taking logarithms"));
        }
        let is_mirrored = |i: usize, j: usize| {
            let (a, b) = (self.values[i * n + j], self.values[j * n + i]);
            (a - b).abs() <= 1e-6 * a.abs() || a.is_nan() && b.is_nan()
        };
        if self.values.len() == n * n && (0..n).all(|i| (0..i).all(|j| is_mirrored(i, j))) {
            return Err(
                ErrorKind::Options.error("this is a symmetric matrix, not measurements", "drop --samples")
            );
        }
        Ok(())
    }

    /// The observations that hold any value, each with its row.
    fn observed(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.values
            .chunks(self.names.len())
            .enumerate()
            .filter(|(_, row)| row.iter().any(|value| !value.is_nan()))
    }

    /// All observations as one unit, and the spread of each node.
    pub fn scan(&self, options: &ReadOptions) -> (Mat<f32>, Vec<Spread>) {
        let rows: Vec<&[f64]> = self.observed().map(|(_, row)| row).collect();
        if rows.len() < FEWEST_OBSERVATIONS {
            return (Mat::zeros(self.names.len(), 1), Vec::new());
        }
        (factor(&rows, options.weights.correlation), options.top.map_or_else(Vec::new, |_| Spread::of(&rows)))
    }

    /// A recording or replicates, as the times have it; with `--bin`, a recording gives a network per window.
    pub fn into_series(mut self, options: &ReadOptions, mut account: Account) -> Result<(Series, Account)> {
        let labels: Labels = self
            .times
            .take()
            .unwrap_or_else(|| numbered(self.values.len() / self.names.len()))
            .iter()
            .collect();
        let axis = self.axis(&labels, options)?;
        let moments = axis.timeline(None, &mut account)?;
        let mut rows: Vec<(u32, usize)> =
            self.observed().filter_map(|(row, _)| Some((moments.place_of[row]?, row))).collect();
        rows.sort_unstable();
        account.records = rows.len() as u64;
        account.out_of_range = moments.place_of.iter().filter(|place| place.is_none()).count() as u64;
        let alone = rows.chunk_by(|a, b| a.0 == b.0).filter(|tie| tie.len() == 1).count();
        let sampling = match options.bin {
            _ if 2 * alone < rows.len() => Sampling::Replicates,
            Some(_) => Sampling::Snapshots,
            None => Sampling::Recording,
        };
        let timeline =
            if options.bin.is_some() { axis.timeline(options.bin, &mut account)? } else { moments };
        let mut rows: Vec<(u32, usize)> =
            rows.into_iter().filter_map(|(_, row)| Some((timeline.place_of[row]?, row))).collect();
        if sampling == Sampling::Replicates {
            let width = self.names.len();
            let samples: Vec<&[f64]> =
                rows.iter().map(|row| &self.values[row.1 * width..][..width]).collect();
            rows = canonical_order(&samples).into_iter().map(|sample| rows[sample]).collect();
            rows.sort_by_key(|row| row.0);
        }
        let (places, rows): (Vec<u32>, Vec<usize>) = rows.into_iter().unzip();
        let (nodes, mut values) = self.select(&rows, options, &mut account);
        if sampling == Sampling::Recording {
            whiten_columns(&mut values, nodes.len());
        }
        let observations: Vec<(u32, &[f64])> = places.into_iter().zip(values.chunks(nodes.len())).collect();
        let (time_of, units): (Vec<u32>, Vec<_>) =
            cut(&observations, sampling, &mut account)?.into_iter().unzip();
        let mut layout = Layout {
            times: timeline.times,
            time_unit: timeline.unit,
            time_of,
            sampling,
            ..Layout::default()
        };
        if sampling != Sampling::Recording {
            drop_unused_times(&mut layout, &mut account);
        }
        let factors = units.par_iter().map(|unit| factor(unit, options.weights.correlation)).collect();
        Ok((correlation_series(nodes, factors, layout, options)?, account))
    }

    fn axis<'a>(&self, labels: &'a Labels, options: &ReadOptions) -> Result<Axis<'a>> {
        let as_names = || Axis::new(labels, Some(TimeFormat::Labels));
        let axis = match Axis::new(labels, options.times) {
            Ok(axis) if self.keeps_order && axis.is_labels() => as_names(),
            other => other,
        };
        let mut axis = axis.map_err(|(_, error)| error)?;
        axis.restrict(options).map(|()| axis)
    }

    /// These rows of the nodes that are kept, in canonical order.
    fn select(self, rows: &[usize], options: &ReadOptions, account: &mut Account) -> (Nodes, Vec<f64>) {
        let width = self.names.len();
        let rows: Vec<&[f64]> = rows.iter().map(|&row| &self.values[row * width..][..width]).collect();
        let spreads = Spread::of(&rows);
        let (nodes, columns) =
            most_variable(&self.names, |column| spreads.get(column).map_or(0.0, variance), options);
        let named = |test: &dyn Fn(&Spread) -> bool| {
            some_of(
                columns
                    .iter()
                    .filter(|&&column| spreads.get(column).is_some_and(test))
                    .map(|&column| &self.names[column]),
            )
        };
        let constant = named(&|spread| spread.squares <= 0.0);
        let gappy = named(&|spread| spread.squares > 0.0 && spread.count < rows.len() as f64);
        if !constant.is_empty() {
            account.note(format!("Constant or empty signals count as absent: {constant}."));
        }
        if !gappy.is_empty() {
            account.note(format!("Missing values count as their signal's mean in: {gappy}."));
        }
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        rows.iter().for_each(|row| values.extend(columns.iter().map(|&column| row[column])));
        (nodes, values)
    }
}

pub fn variance(spread: &Spread) -> f64 {
    spread.squares / (spread.count - 1.0).max(1.0)
}

/// The nodes that `--top` keeps, and where each stands among the distinct `names`.
pub fn most_variable(
    names: &[String],
    variance: impl Fn(usize) -> f64,
    options: &ReadOptions,
) -> (Nodes, Vec<usize>) {
    let mut kept: Vec<usize> = (0..names.len()).collect();
    if let Some(top) = options.top {
        kept.sort_by(|&a, &b| variance(b).total_cmp(&variance(a)).then_with(|| names[a].cmp(&names[b])));
        kept.truncate(top);
    }
    let (nodes, places) = Nodes::from_names(kept.iter().map(|&column| names[column].clone()).collect());
    let mut columns = vec![0; nodes.len()];
    kept.into_iter().zip(places).for_each(|(column, place)| columns[place as usize] = column);
    (nodes, columns)
}

/// The series of these factors, with its weights transformed as the options ask.
pub fn correlation_series(
    nodes: Nodes,
    factors: Vec<Mat<f32>>,
    layout: Layout,
    options: &ReadOptions,
) -> Result<Series> {
    if options.weights.changes_weights() {
        limits::CELLS.product(&[factors.len(), nodes.len(), nodes.len()])?;
    }
    let unit = |factor| match options.weights.snapshot(factor) {
        Snapshot::Dense(weights) if options.binary => {
            Snapshot::Dense(Mat::from_fn(nodes.len(), nodes.len(), |i, j| f32::from(weights[(i, j)] != 0.0)))
        }
        other => other,
    };
    let units = factors.into_par_iter().map(unit).collect();
    Ok(Series::new(nodes, units, layout, false)?)
}

/// Gives a repeated name a number, since two probes of one gene are two signals.
fn distinct(mut names: Vec<String>, account: &mut Account) -> Vec<String> {
    let mut seen = HashSet::default();
    let mut repeated = Vec::new();
    for (column, name) in names.iter_mut().enumerate() {
        while !seen.insert(name.clone()) {
            repeated.push(name.clone());
            *name = format!("{name} ({})", column + 1);
        }
    }
    repeated.sort_unstable();
    repeated.dedup();
    if !repeated.is_empty() {
        account.note(format!("Repeated names were told apart by their position: {}.", some_of(repeated)));
    }
    names
}

fn whiten_columns(values: &mut [f64], width: usize) {
    let whitened = |column: usize| {
        let mut signal: Vec<f64> = values.iter().skip(column).step_by(width).copied().collect();
        whiten(&mut signal);
        signal
    };
    let signals: Vec<Vec<f64>> = (0..width).into_par_iter().map(whitened).collect();
    for (row, cells) in values.chunks_mut(width).enumerate() {
        cells.iter_mut().zip(&signals).for_each(|(cell, signal)| *cell = signal[row]);
    }
}
