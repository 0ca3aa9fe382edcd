//! How often a scan's nearest scan is the same person's (Finn and others, 2015).

use blockshift_linalg::dense::product;
use blockshift_linalg::{LowRank, Operator};
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_network::{Series, Snapshot};
use blockshift_resample::{
    Permutation, Randomisation, Rearranged, Run, Scorer, Seed, Statistic, TestOptions, members,
};
use blockshift_sbm::order::node_order;
use faer::Mat;
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::DiagnosticError;

/// A network with more entries is reduced to about this many random sums of them, which keeps a
/// correlation between two networks to about 0.01.
const SKETCH: usize = 8192;
/// The scans whose similarities to all others are held at once.
const BLOCK: usize = 128;

/// How well people can be told apart by their networks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fingerprint {
    /// The scans of people who have another scan in the same stratum.
    pub scans: usize,
    /// Those whose nearest scan is the same person's.
    pub identified: usize,
    /// Their share.
    pub accuracy: f64,
    /// The share to expect if networks said nothing about people.
    pub chance: f64,
    /// From dealing the people to the scans at random.
    pub p_value: f64,
}

/// Matches each scan with the most similar other one of its stratum. `None` if nobody was scanned twice.
///
/// Similarity is the cosine between networks, after their stratum's mean network is taken away.
pub fn measure(
    series: &Series,
    options: &TestOptions,
    run: &Run,
) -> Result<Option<Fingerprint>, DiagnosticError> {
    options.check()?;
    let (layout, units) = (series.layout(), series.unit_count());
    let Some(subjects) = layout.subject.as_ref().map(|subject| &subject.codes) else { return Ok(None) };
    let stratum_of = layout.stratum.as_ref().map_or(vec![0; units], |stratum| stratum.codes.clone());
    let strata = members(&stratum_of);
    let chances: Vec<f64> = strata.iter().flat_map(|stratum| chances(stratum, subjects)).collect();
    if chances.is_empty() {
        return Ok(None);
    }
    let probes = probes(series);
    let mut matches = Matches { pairs: Vec::new(), subjects };
    for (done, stratum) in strata.iter().enumerate() {
        run.report("matching scans", done as u64, strata.len() as u64)?;
        let nearest = nearest(&directions(series, stratum, &probes));
        matches
            .pairs
            .extend(stratum.iter().zip(nearest).filter_map(|(&scan, other)| Some((scan, stratum[other?]))));
    }
    let (scans, identified) = (chances.len(), matches.count(&Vec::from_iter(0..units as u32)));
    let p_value = Rearranged(matches, Permutation::within(&stratum_of)).test(options, run)?.p_value();
    Ok(Some(Fingerprint {
        scans,
        identified,
        accuracy: identified as f64 / scans as f64,
        chance: chances.iter().sum::<f64>() / scans as f64,
        p_value,
    }))
}

/// For each scan that has a sibling, the share of the other scans that are its siblings.
fn chances(stratum: &[usize], subjects: &[u32]) -> Vec<f64> {
    let visits = members(&stratum.iter().map(|&unit| subjects[unit]).collect::<Vec<_>>());
    let of_person = |count: usize| vec![(count - 1) as f64 / (stratum.len() - 1) as f64; count];
    visits.iter().map(Vec::len).filter(|&count| count > 1).flat_map(of_person).collect()
}

/// What every network is multiplied by: the identity if that is small enough, and otherwise pseudo-random signs,
/// which are dealt by the nodes' ties and not by their names.
fn probes(series: &Series) -> Mat<f32> {
    let nodes = series.node_count();
    if nodes * nodes <= SKETCH {
        return Mat::identity(nodes, nodes);
    }
    let (mut probes, mut generator) = (Mat::zeros(nodes, SKETCH.div_ceil(nodes)), Seed(0).generator(0));
    for node in node_order(series, &Vec::from_iter(0..series.unit_count()), &[]) {
        probes.row_mut(node).iter_mut().for_each(|sign| *sign = if generator.random() { 1.0 } else { -1.0 });
    }
    probes
}

/// A column of unit length for each of the `units`: its sketch less the mean one.
fn directions(series: &Series, units: &[usize], probes: &Mat<f32>) -> Mat<f32> {
    let sketch = |&unit: &usize| -> Vec<f32> {
        let sums = match series.unit(unit) {
            // The diagonal that this adds is the same in every scan, and goes with the mean.
            Snapshot::LowRank(factor) => LowRank(factor.as_ref()).times(probes.as_ref()),
            _ => Adjacency::sum(series, [unit], Transform::Raw).times(probes.as_ref()),
        };
        (0..sums.ncols()).flat_map(|probe| sums.col_as_slice(probe)).copied().collect()
    };
    let sketches: Vec<Vec<f32>> = units.par_iter().map(sketch).collect();
    let mut mean = vec![0.0; sketches[0].len()];
    for sketch in &sketches {
        mean.iter_mut().zip(sketch).for_each(|(mean, value)| *mean += value / units.len() as f32);
    }
    let mut directions = Mat::from_fn(mean.len(), units.len(), |row, scan| sketches[scan][row] - mean[row]);
    for mut column in directions.col_iter_mut() {
        column /= faer::Scale(column.norm_l2().max(f32::MIN_POSITIVE));
    }
    directions
}

/// For each column, the other one that is most like it. A tie matches nothing, or the order of the scans
/// would decide.
fn nearest(directions: &Mat<f32>) -> Vec<Option<usize>> {
    let scans = directions.ncols();
    let block = |start: usize| {
        let cosines = product(directions.transpose(), directions.subcols(start, BLOCK.min(scans - start)));
        (0..cosines.ncols()).map(move |column| {
            let others =
                cosines.col_as_slice(column).iter().enumerate().filter(|(scan, _)| *scan != start + column);
            let (best, most) = others.clone().max_by(|a, b| a.1.total_cmp(b.1))?;
            (others.filter(|(_, cosine)| *cosine == most).count() == 1).then_some(best)
        })
    };
    (0..scans).into_par_iter().step_by(BLOCK).flat_map_iter(block).collect()
}

/// Each scan and its nearest.
struct Matches<'a> {
    pairs: Vec<(usize, usize)>,
    subjects: &'a [u32],
}

impl Matches<'_> {
    fn count(&self, order: &[u32]) -> usize {
        let subject = |scan: usize| self.subjects[order[scan] as usize];
        self.pairs.iter().filter(|&&(scan, nearest)| subject(scan) == subject(nearest)).count()
    }
}

impl Statistic for Matches<'_> {
    fn units(&self) -> usize {
        self.subjects.len()
    }

    fn scorer(&self) -> Scorer<'_> {
        Box::new(|order, channels| channels[0] = self.count(order) as f64)
    }
}
