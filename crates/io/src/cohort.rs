//! A unit per scan: what is known about each, and the alignment of their nodes.

use blockshift_network::{Covariate, Factor, Layout, Nodes, Sampling, Series, natural_order};
use faer::Mat;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::labels::{Labels, numbered};
use crate::samples::{Samples, correlation_series, most_variable, variance};
use crate::time::{Axis, Clues};
use crate::{Account, Design, ReadOptions, limits};

impl Design {
    /// The named scans that lie within the time range, in order, and their layout.
    pub(crate) fn arrange(
        &self,
        scans: &[String],
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<(Vec<usize>, Layout)> {
        self.check(scans.len(), "scans")?;
        if options.conditions.is_some() {
            let hint = "give one file, or add `aligned` if all follow the same events";
            return Err(ErrorKind::Options.error("`conditions` describes one recording", hint));
        }
        let labels: Labels = self.time.clone().unwrap_or_else(|| numbered(scans.len())).iter().collect();
        // A list with a name for each scan is in the order that its maker chose, but a table may have been sorted.
        let are_ordered = !options.manifest && labels.iter().collect::<HashSet<_>>().len() == labels.len();
        let clues = Clues { are_ordered, ..Clues::default() };
        let mut axis = Axis::new(&labels, &clues, options).map_err(|(_, error)| error)?;
        axis.restrict(options)?;
        let timeline = axis.timeline(options.bin, account)?;
        let mut order: Vec<usize> =
            (0..scans.len()).filter(|&scan| timeline.place_of[scan].is_some()).collect();
        order.sort_by(|&a, &b| {
            timeline.place_of[a].cmp(&timeline.place_of[b]).then_with(|| natural_order(&scans[a], &scans[b]))
        });
        account.out_of_range = (scans.len() - order.len()) as u64;
        let factor =
            |labels: &Vec<String>| Factor::new(&order.iter().map(|&scan| &labels[scan]).collect::<Vec<_>>());
        let covariate = |all: &Covariate| Covariate {
            name: all.name.clone(),
            values: order.iter().map(|&scan| all.values[scan]).collect(),
        };
        let mut layout = Layout {
            time_of: order.iter().filter_map(|&scan| timeline.place_of[scan]).collect(),
            times: timeline.times,
            time_unit: timeline.unit,
            sampling: Sampling::Cohort,
            subject: self.subject.as_ref().map(factor),
            group: self.group.as_ref().map(factor),
            stratum: self.stratum.as_ref().map(factor),
            covariates: self.covariates.iter().map(covariate).collect(),
        };
        let has_only_times = *self == Self { time: self.time.clone(), ..Self::default() };
        if !options.samples && has_only_times && layout.times.len() == order.len() {
            layout.sampling = Sampling::Snapshots;
        }
        Ok((order, layout))
    }
}

/// One scan, reduced to its correlation network.
pub struct Scan {
    pub name: String,
    pub nodes: Vec<String>,
    pub factor: Mat<f32>,
    /// Each node's, if `top` needs them.
    pub variances: Vec<f64>,
    pub account: Account,
}

impl Scan {
    pub fn new(name: String, samples: Samples, mut account: Account, options: &ReadOptions) -> Self {
        let (factor, spreads) = samples.scan(options);
        account.records = factor.ncols() as u64;
        Self {
            name,
            nodes: samples.names,
            factor,
            variances: spreads.iter().map(variance).collect(),
            account,
        }
    }

    fn is_numbered(&self) -> bool {
        self.nodes.iter().enumerate().all(|(index, name)| name.parse() == Ok(index))
    }
}

/// The series with a unit for each scan.
pub fn series(
    scans: Vec<Scan>,
    layout: Layout,
    options: &ReadOptions,
    mut account: Account,
) -> Result<(Series, Account)> {
    let (nodes, factors) = match_nodes(scans, options, &mut account)?;
    Ok((correlation_series(nodes, factors, layout, options)?, account))
}

/// The nodes of all scans, matched by name, and each scan's factor on them.
pub fn match_nodes(
    mut scans: Vec<Scan>,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<(Nodes, Vec<Mat<f32>>)> {
    let (mut names, mut variances) = (Vec::new(), Vec::new());
    let mut index_of = HashMap::default();
    for scan in &scans {
        let (first, known) = (&scans[0], names.len());
        for (row, name) in scan.nodes.iter().enumerate() {
            let index = *index_of.entry(name).or_insert(names.len());
            if index == names.len() {
                names.push(name.clone());
                variances.push(0.0);
            }
            variances[index] += scan.variances.get(row).unwrap_or(&0.0);
        }
        let shares_none = known > 0 && names.len() == known + scan.nodes.len();
        if shares_none || scan.nodes.len() != first.nodes.len() && scan.is_numbered() && first.is_numbered() {
            let found = format!(
                "its {} nodes cannot be matched with the {} of {}",
                scan.nodes.len(),
                first.nodes.len(),
                quoted(&first.name)
            );
            let hint = "name the nodes alike in every file, and add `transpose` if they are in rows";
            return Err(ErrorKind::Malformed.error(found, hint).in_file(&scan.name));
        }
    }
    let (nodes, _) = most_variable(&names, |index| variances[index], options);
    limits::IMPLIED_CELLS.check(
        scans
            .iter()
            .map(|scan| nodes.len().saturating_sub(scan.nodes.len()) * scan.factor.ncols())
            .sum::<usize>(),
    )?;
    for scan in &mut scans {
        account.records += scan.account.records;
        account.merge(std::mem::take(&mut scan.account));
    }
    let place = |scan: Scan| {
        let factor = if scan.nodes == nodes.names() {
            scan.factor
        } else {
            let row_of: HashMap<&String, usize> = scan.nodes.iter().zip(0..).collect();
            let rows: Vec<Option<usize>> =
                nodes.names().iter().map(|name| row_of.get(name).copied()).collect();
            Mat::from_fn(rows.len(), scan.factor.ncols(), |node, j| {
                rows[node].map_or(0.0, |row| scan.factor[(row, j)])
            })
        };
        let absent = (0..nodes.len()).filter(|&node| factor.row(node).iter().all(|&value| value == 0.0));
        let absent = some_of(absent.map(|node| &nodes.names()[node]));
        (
            factor,
            (!absent.is_empty())
                .then(|| format!("{}: constant or missing signals count as absent: {absent}.", scan.name)),
        )
    };
    let (factors, notes): (Vec<_>, Vec<_>) = scans.into_par_iter().map(place).unzip();
    notes.into_iter().flatten().for_each(|note| account.note(note));
    Ok((nodes, factors))
}
