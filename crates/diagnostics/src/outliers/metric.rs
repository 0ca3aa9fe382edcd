//! The three distances from a snapshot to other snapshots.

use std::sync::atomic::{AtomicU64, Ordering};

use blockshift_embedding::{Cell, Embedder, Family, Frame, squared_distance};
use blockshift_linalg::{Operator, frobenius_distance, spectral_distance};
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_resample::Run;
use blockshift_sbm::fit::refit;
use blockshift_sbm::likelihood::{Model, Tally};
use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use crate::DiagnosticError;
use crate::geometry::{Bases, Products, scan_products};

/// The snapshots that one frame answers for. A frame costs the square of its length.
const CORE: usize = 40;
/// Those added on each side, so that two neighbours remain when others are set aside.
const MARGIN: usize = 4;

/// A distance with one or more channels.
pub(super) trait Metric: Sync {
    /// For each channel, at most how many independent squares a distance adds up.
    fn freedoms(&self) -> Vec<usize>;

    /// The squared distance from an atom to the mean of two others in each channel, if they are near enough
    /// in time to be compared.
    fn to_pair(&self, atom: usize, pair: [usize; 2]) -> Option<Vec<f64>>;

    /// Each atom's distance to the mean of the others.
    fn betas(&self) -> &[f64];
}

/// Works through items in parallel, and reports how many are done.
fn measure<I: Sync, T: Send>(
    items: &[I],
    run: &Run,
    work: impl Fn(&I) -> Result<T, DiagnosticError> + Sync,
) -> Result<Vec<T>, DiagnosticError> {
    let done = AtomicU64::new(0);
    let step = |item| {
        run.report("looking for outliers", done.fetch_add(1, Ordering::Relaxed), items.len() as u64)?;
        work(item)
    };
    items.par_iter().map(step).collect()
}

/// Distances between scan features, a channel per family, from overlapping frames.
pub(super) struct ScanMetric {
    /// Each frame's atoms and their inner products.
    frames: Vec<(Vec<usize>, Vec<Products>)>,
    /// Each atom's frame, and its cell there.
    homes: Vec<(usize, usize)>,
    betas: Vec<f64>,
}

impl ScanMetric {
    pub fn new(embedder: &Embedder, chains: &[Vec<usize>], run: &Run) -> Result<Self, DiagnosticError> {
        let timeline = embedder.timeline();
        let (mut stretches, mut homes) = (Vec::new(), vec![(0, 0); timeline.atoms().len()]);
        for chain in chains {
            let count = chain.len().saturating_sub(2 * MARGIN).div_ceil(CORE).max(1);
            for core in (0..count).map(|part| part * chain.len() / count..(part + 1) * chain.len() / count) {
                let start = core.start.saturating_sub(MARGIN);
                core.clone().for_each(|place| homes[chain[place]] = (stretches.len(), place - start));
                stretches.push(&chain[start..(core.end + MARGIN).min(chain.len())]);
            }
        }
        let frames = measure(&stretches, run, |atoms| {
            let cell = |&atom: &usize| Cell {
                atoms: vec![atom],
                units: timeline.atoms()[atom].units.clone(),
                stratum: 0,
            };
            let span = atoms[0]..atoms[atoms.len() - 1] + 1;
            let frame = Frame::from_cells(timeline, span, atoms.iter().map(cell).collect(), 1)?;
            Ok((atoms.to_vec(), scan_products(embedder, &frame, &Family::ALL)))
        })?;
        let betas = homes.iter().map(|&(frame, cell)| to_the_others(&frames[frame].1, cell)).collect();
        Ok(Self { frames, homes, betas })
    }
}

/// The root mean square over all features. Cells are centred on a mean that includes them.
fn to_the_others(families: &[Products], cell: usize) -> f64 {
    let cells = families[0].gram.nrows() as f64;
    let energy: f64 = families.iter().map(|family| family.gram[(cell, cell)]).sum();
    let features: usize = families.iter().map(|family| family.features).sum();
    (energy / features as f64).sqrt() * cells / (cells - 1.0).max(1.0)
}

impl Metric for ScanMetric {
    fn freedoms(&self) -> Vec<usize> {
        self.frames[0].1.iter().map(|family| family.features).collect()
    }

    fn to_pair(&self, atom: usize, pair: [usize; 2]) -> Option<Vec<f64>> {
        let (frame, cell) = self.homes[atom];
        let (atoms, families) = &self.frames[frame];
        let (a, b) = (atoms.binary_search(&pair[0]).ok()?, atoms.binary_search(&pair[1]).ok()?);
        // Apollonius' theorem.
        let to_midpoint = |Products { gram, .. }: &Products| {
            let sides = squared_distance(gram, cell, a).midpoint(squared_distance(gram, cell, b));
            (sides - squared_distance(gram, a, b) / 4.0).max(0.0)
        };
        Some(families.iter().map(to_midpoint).collect())
    }

    fn betas(&self) -> &[f64] {
        &self.betas
    }
}

fn units(embedder: &Embedder, atoms: &[usize]) -> Vec<usize> {
    atoms.iter().flat_map(|&atom| embedder.timeline().units(atom..atom + 1)).collect()
}

/// Distances between leading eigenvectors. β is the spectral norm, as published. That saturates, so the
/// decision takes the Frobenius norm.
pub(super) struct EigenMetric<'a> {
    embedder: &'a Embedder<'a>,
    bases: Bases<'a>,
    own: Vec<Mat<f32>>,
    betas: Vec<f64>,
}

/// The whole series without one part.
struct Others<'a> {
    whole: &'a Adjacency<'a>,
    part: &'a Adjacency<'a>,
}

impl Operator for Others<'_> {
    fn size(&self) -> usize {
        self.whole.size()
    }

    fn apply(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        self.whole.apply(thin, out.as_mut());
        out -= self.part.times(thin);
    }
}

impl<'a> EigenMetric<'a> {
    pub fn new(embedder: &'a Embedder<'a>, run: &Run) -> Result<Self, DiagnosticError> {
        let (series, bases) = (embedder.series(), Bases::new(embedder));
        let whole = Adjacency::sum(series, 0..series.unit_count(), Transform::Raw);
        let measured = measure(embedder.timeline().atoms(), run, |atom| {
            let part = Adjacency::sum(series, atom.units.iter().copied(), Transform::Raw);
            let (own, others) = (bases.of(&part), bases.of(&Others { whole: &whole, part: &part }));
            let beta = spectral_distance(own.as_ref(), others.as_ref());
            Ok((own, beta))
        })?;
        let (own, betas) = measured.into_iter().unzip();
        Ok(Self { embedder, bases, own, betas })
    }
}

impl Metric for EigenMetric<'_> {
    fn freedoms(&self) -> Vec<usize> {
        vec![self.embedder.series().node_count() * self.embedder.k()]
    }

    fn to_pair(&self, atom: usize, pair: [usize; 2]) -> Option<Vec<f64>> {
        let others = self.bases.of_units(&units(self.embedder, &pair));
        Some(vec![frobenius_distance(self.own[atom].as_ref(), others.as_ref()).powi(2)])
    }

    fn betas(&self) -> &[f64] {
        &self.betas
    }
}

/// The log-likelihood that a snapshot gains from its own block model over the others'.
pub(super) struct LikelihoodMetric<'a> {
    embedder: &'a Embedder<'a>,
    /// Each atom's log-likelihood under its own model.
    own: Vec<f64>,
    betas: Vec<f64>,
}

fn log_likelihood(embedder: &Embedder, units: &[usize], labels: &[u32]) -> f64 {
    let series = embedder.series();
    Model::of(series, false).log_likelihood(&Tally::of(series, units.iter().copied(), labels))
}

impl<'a> LikelihoodMetric<'a> {
    pub fn new(embedder: &'a Embedder<'a>, run: &Run) -> Result<Self, DiagnosticError> {
        let (series, atoms): (_, Vec<usize>) = (embedder.series(), embedder.timeline().whole().collect());
        let own = measure(&atoms, run, |&atom| {
            let units = units(embedder, &[atom]);
            Ok(log_likelihood(embedder, &units, &refit(series, &units, embedder.communities()).labels))
        })?;
        let (model, labels) = (Model::of(series, false), embedder.communities());
        let whole = Tally::of(series, 0..series.unit_count(), labels);
        let together = model.log_likelihood(&whole);
        let betas = measure(&atoms, run, |&atom| {
            let others = whole.without(&Tally::of(series, units(embedder, &[atom]), labels));
            Ok(own[atom] + model.log_likelihood(&others) - together)
        })?;
        Ok(Self { embedder, own, betas })
    }

    fn gain(&self, atom: usize, others: &[usize], labels: &[u32]) -> f64 {
        let together = [others, &units(self.embedder, &[atom])].concat();
        let apart = self.own[atom] + log_likelihood(self.embedder, others, labels);
        apart - log_likelihood(self.embedder, &together, labels)
    }
}

impl Metric for LikelihoodMetric<'_> {
    fn freedoms(&self) -> Vec<usize> {
        vec![self.embedder.k().pow(2)]
    }

    fn to_pair(&self, atom: usize, pair: [usize; 2]) -> Option<Vec<f64>> {
        let others = units(self.embedder, &pair);
        let labels = refit(self.embedder.series(), &others, self.embedder.communities()).labels;
        Some(vec![self.gain(atom, &others, &labels).max(0.0)])
    }

    fn betas(&self) -> &[f64] {
        &self.betas
    }
}
