//! Measurements of nodes, and their reading as a recording or as replicates.

mod aligned;
mod conditions;
mod recording;
mod replicates;
mod signals;

use blockshift_network::binning::Bin;
use blockshift_network::correlation::{Spread, factor};
use blockshift_network::{Factor, Layout, Nodes, Series, Snapshot};
use faer::Mat;
use foldhash::HashSet;
use rayon::prelude::*;

pub use self::aligned::aligned;
use self::signals::Signals;
use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::labels::{Labels, numbered, tidy};
use crate::table::number::is_missing;
use crate::time::{Axis, Clues, Timeline};
use crate::{Account, Array, Design, Names, ReadOptions, Role, TimeFormat, limits};

/// Two observations always correlate perfectly.
const FEWEST_OBSERVATIONS: usize = 3;
/// Beyond this, sums of squares overflow.
const LARGEST_VALUE: f64 = 1e100;

/// Observations of named nodes. NaN is a missing value.
pub struct Samples {
    pub names: Vec<String>,
    /// Observation by observation.
    values: Vec<f64>,
    /// What is known about each observation.
    design: Design,
    pub clues: Clues,
    /// Whether the times only name the rows, whose own order counts unless they are numbers or dates.
    pub keeps_order: bool,
}

impl Samples {
    /// Takes observations in rows, or with `transpose` in columns.
    pub fn new(array: Array, names: Names, options: &ReadOptions, account: &mut Account) -> Result<Self> {
        let array = if options.transpose { array.transposed() } else { array };
        let &[observations, nodes] = &array.shape[..] else {
            let found = format!("an array of {} is not a table of observations by nodes", array.size());
            return Err(
                ErrorKind::Malformed.error(found, "give each scan a file, or drop `samples` for networks")
            );
        };
        if nodes < 2 || observations < FEWEST_OBSERVATIONS {
            let found = format!("{observations} observations of {nodes} nodes are too few to correlate");
            return Err(ErrorKind::Malformed
                .error(found, "put observations in rows and nodes in columns, or add `transpose`"));
        }
        if nodes > observations && names.nodes.is_none() && !options.transpose {
            account.note(format!("Read {nodes} columns as nodes; if nodes are the rows, add `transpose`."));
        }
        let time = names.times.is_some().then(|| names.times(observations)).transpose()?;
        let samples = Self {
            names: distinct(names.nodes(nodes)?.iter().map(|name| tidy(name)).collect(), account),
            values: array.into_rows(),
            design: Design { time, ..Design::default() },
            clues: Clues::default(),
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
                ErrorKind::Options.error("this is a symmetric matrix, not measurements", "drop `samples`")
            );
        }
        Ok(())
    }

    /// Adds what is known about the observations. A factor with one level says nothing, and is dropped.
    pub fn describe(&mut self, mut design: Design) -> Result<()> {
        design.check(self.len(), "observations")?;
        for labels in [&mut design.subject, &mut design.group, &mut design.stratum] {
            labels.take_if(|labels| labels.iter().all(|label| *label == labels[0]));
        }
        self.design = Design { time: design.time.or(self.design.time.take()), ..design };
        Ok(())
    }

    fn len(&self) -> usize {
        self.values.len() / self.names.len()
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.names.len()..][..self.names.len()]
    }

    /// Whether an observation has any value, and a value of every covariate.
    fn is_observed(&self, row: usize) -> bool {
        self.row(row).iter().any(|value| !value.is_nan())
            && self.design.covariates.iter().all(|covariate| covariate.values[row].is_finite())
    }

    /// All observations as one unit, and the spread of each node.
    pub fn scan(&self, options: &ReadOptions) -> (Mat<f32>, Vec<Spread>) {
        let rows: Vec<usize> = (0..self.len()).filter(|&row| self.is_observed(row)).collect();
        if rows.len() < FEWEST_OBSERVATIONS {
            return (Mat::zeros(self.names.len(), 1), Vec::new());
        }
        let adjusted;
        let mut observations: Vec<&[f64]> = rows.iter().map(|&row| self.row(row)).collect();
        let spreads = options.top.map_or_else(Vec::new, |_| Spread::of(&observations));
        if !self.design.covariates.is_empty() {
            let confounds = signals::confounds(self.design.covariates.iter(), &rows, vec![0; rows.len()]);
            adjusted = signals::transformed(observations.concat(), self.names.len(), |signal| {
                confounds.remove(signal)
            });
            observations = adjusted.chunks(self.names.len()).collect();
        }
        (factor(&observations, options.weights.correlation), spreads)
    }

    /// A recording or replicates, as the times and the design have it.
    pub fn into_series(mut self, options: &ReadOptions, mut account: Account) -> Result<(Series, Account)> {
        if options.aligned {
            return aligned(self.by_subject()?, options, account);
        }
        let (timeline, rows) = self.place(None, options, &mut account)?;
        let alone = rows.chunk_by(|a, b| a.0 == b.0).filter(|tie| tie.len() == 1).count();
        let times_repeat = 2 * alone < rows.len();
        let is_repeated = |labels: &Vec<String>| Factor::new(labels).levels.len() < labels.len();
        let has_subjects = self.design.subject.as_ref().is_some_and(is_repeated);
        let has_classes = self.design.group.is_some() || self.design.stratum.is_some();
        let is_timeless = self.design.time.is_none() || self.keeps_order && !times_repeat;
        let cut = if options.conditions.is_some() && (times_repeat || has_subjects) {
            return Err(ErrorKind::Options.error(
                "`conditions` needs one recording, but times or subjects repeat",
                "add `aligned` for several",
            ));
        } else if options.conditions.is_none()
            && (times_repeat || (has_subjects || has_classes) && (is_timeless || options.bin.is_some()))
        {
            if is_timeless {
                self.design.time = Some(vec!["0".to_owned(); self.len()]);
                account.note(
                    "No column holds a time, so the samples are taken as independent, and of one time.",
                );
            }
            replicates::cut(&self, options, &mut account)?
        } else if has_subjects
            || options.column(Role::Group).or(options.column(Role::Stratum)).is_some() && has_classes
        {
            return Err(ErrorKind::Options.error(
                "hardly two samples share a time, so no batch can be formed within a subject, group or stratum",
                "merge neighbouring times with `bin`, or describe one recording's blocks with `conditions`",
            ));
        } else {
            if has_classes {
                account.note(
                    "The group and the stratum are not used, as hardly two samples share a time; see `bin`.",
                );
            }
            recording::cut(&self, timeline, rows, options, &mut account)?
        };
        Ok((correlation_series(cut.nodes, cut.factors, cut.layout, options)?, account))
    }

    /// The times or their bins, and in that order the time and the row of each observation that is used.
    fn place(
        &self,
        bin: Option<Bin>,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<(Timeline, Vec<(u32, usize)>)> {
        let times = self.design.time.clone().unwrap_or_else(|| numbered(self.len()));
        let is_timed = |row: &usize| self.keeps_order || !is_missing(times[*row].as_bytes());
        let timed: Vec<usize> = (0..self.len()).filter(is_timed).collect();
        let labels: Labels = timed.iter().map(|&row| &times[row]).collect();
        let clues = Clues { are_ordered: self.keeps_order, ..self.clues.clone() };
        let as_names = ReadOptions { times: Some(TimeFormat::Labels), ..ReadOptions::default() };
        let axis = match Axis::new(&labels, &clues, options) {
            Ok(axis) if self.keeps_order && axis.is_labels() && options.time_order.is_empty() => {
                Axis::new(&labels, &clues, &as_names)
            }
            other => other,
        };
        let mut axis = axis.map_err(|(_, error)| error)?;
        axis.restrict(options)?;
        let timeline = axis.timeline(bin, account)?;
        let mut rows: Vec<(u32, usize)> =
            timeline.place_of.iter().zip(&timed).filter_map(|(&place, &row)| Some((place?, row))).collect();
        account.out_of_range = (timed.len() - rows.len()) as u64;
        // Recordings on one clock keep their empty rows, so that they stay in step.
        rows.retain(|&(_, row)| options.aligned || self.is_observed(row));
        rows.sort_unstable();
        account.records = rows.len() as u64;
        let lacks_covariate =
            |row: &&usize| self.design.covariates.iter().any(|own| !own.values[**row].is_finite());
        let lacking = self.len() - timed.len() + timed.iter().filter(lacks_covariate).count();
        if lacking > 0 {
            account.note(format!(
                "Left out {lacking} of {} observations, which lack a time or a covariate.",
                self.len()
            ));
        }
        Ok((timeline, rows))
    }
}

/// Observations that have been cut into units.
struct Cut {
    nodes: Nodes,
    /// Each node's, before anything was removed from it.
    variances: Vec<f64>,
    layout: Layout,
    factors: Vec<Mat<f32>>,
}

impl Cut {
    /// The networks of units that follow each other in the signals, and have these sizes.
    fn new(
        signals: Signals,
        sizes: impl IntoIterator<Item = usize>,
        layout: Layout,
        options: &ReadOptions,
    ) -> Self {
        let mut rows = signals.values.chunks(signals.nodes.len());
        let units: Vec<Vec<&[f64]>> =
            sizes.into_iter().map(|size| rows.by_ref().take(size).collect()).collect();
        let factors = units.par_iter().map(|unit| factor(unit, options.weights.correlation)).collect();
        Self { nodes: signals.nodes, variances: signals.variances, layout, factors }
    }
}

fn too_few(observations: usize, times: usize) -> crate::ReadError {
    ErrorKind::Malformed.error(
        format!("{observations} observations at {times} times are too few for a network"),
        "widen `bin`, `from` and `to`, or add `transpose` if nodes are in rows",
    )
}

fn drop_unused_times(layout: &mut Layout, account: &mut Account) {
    let mut used = layout.time_of.clone();
    used.dedup();
    let times = (0..).zip(std::mem::take(&mut layout.times));
    let (kept, dropped): (Vec<_>, Vec<_>) = times.partition(|(index, _)| used.binary_search(index).is_ok());
    if !dropped.is_empty() {
        let labels = some_of(dropped.iter().map(|(_, time)| &time.label));
        account.note(format!("Times with too few observations were left out: {labels}."));
    }
    layout.times = kept.into_iter().map(|(_, time)| time).collect();
    layout.time_of.iter_mut().for_each(|time| *time = used.partition_point(|other| other < time) as u32);
}

pub fn variance(spread: &Spread) -> f64 {
    spread.squares / (spread.count - 1.0).max(1.0)
}

/// The nodes that `top` keeps, and where each stands among the distinct `names`.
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
        limits::IMPLIED_CELLS.product(&[factors.len(), nodes.len(), nodes.len()])?;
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
