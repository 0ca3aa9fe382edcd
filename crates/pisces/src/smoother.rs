//! The full form of PisCES: each subspace is the leading one of `Lₜ + α Pₜ₋₁ + α Pₜ₊₁`.

use blockshift_linalg::{EigenSolver, Operator, Which};
use blockshift_resample::{Cancelled, Run};
use faer::{MatMut, MatRef};
use rayon::prelude::*;

use crate::chain::{MOST_ROUNDS, Span, round, spans};
use crate::subspace::{Pull, Pulled, Subspace};

/// Products spent on a snapshot in the first round, which may have to find directions that the start lacks.
const FIRST_PRODUCTS: usize = 6;
/// The same in later rounds. Solving exactly is wasted while the neighbours still move.
const LATER_PRODUCTS: usize = 3;
/// Products spent on the start of a span, shared among its snapshots, and the least that any span gets.
const START_PRODUCTS: (usize, usize) = (300, 12);
/// Rounds are taken to shrink the movement at least to this share, which limits the overshoot to about a half.
const SLOWEST_RATE: f64 = 0.9;

/// What is the same for every α, and for the training and the full data.
#[derive(Debug, Clone)]
pub(crate) struct Shape {
    /// The dimension of each subspace.
    pub ranks: Vec<usize>,
    /// The share of α that joins each snapshot to the next.
    pub closeness: Vec<f64>,
    pub which: Which,
    pub window: Option<usize>,
}

/// How a smoothing ended.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ending {
    pub rounds: usize,
    pub converged: bool,
}

/// The subspaces of a sequence of operators. They can be smoothed with one α after another.
pub(crate) struct Smoother<'a, O> {
    operators: &'a [O],
    shape: &'a Shape,
    /// The sine of the turn below which a subspace counts as settled.
    tolerance: f64,
    chains: Vec<(Span, Vec<Subspace>)>,
}

impl<'a, O: Operator + Sync> Smoother<'a, O> {
    /// Starts from the pooled network, the solution for an endless α. From the snapshots' own eigenvectors,
    /// neighbours with weak communities or lasting edges settle on each other's noise.
    pub fn new(operators: &'a [O], shape: &'a Shape, tolerance: f64, run: &Run) -> Result<Self, Cancelled> {
        let start = |span: Span| {
            run.report("finding eigenvectors", span.covers.start as u64, operators.len() as u64)?;
            let rank = shape.ranks[span.covers.clone()].iter().copied().max().unwrap_or(0);
            let products = (START_PRODUCTS.0 / span.covers.len()).max(START_PRODUCTS.1);
            let solver =
                EigenSolver::new(rank).which(shape.which).tolerance(tolerance).max_products(products);
            let pooled = Subspace::from(solver.solve(&Sum(&operators[span.covers.clone()])));
            let chain = vec![pooled; span.covers.len()];
            Ok((span, chain))
        };
        let chains =
            spans(operators.len(), shape.window).into_par_iter().map(start).collect::<Result<_, _>>()?;
        Ok(Self { operators, shape, tolerance, chains })
    }

    /// Goes on from the present subspaces until they settle under this α.
    pub fn smooth(&mut self, alpha: f64, stage: &str, run: &Run) -> Result<Ending, Cancelled> {
        let Self { operators, shape, tolerance, .. } = *self;
        let links: Vec<f32> = shape.closeness.iter().map(|share| (alpha * share) as f32).collect();
        let settle = |(span, chain): &mut (Span, Vec<Subspace>)| {
            let first = span.covers.start;
            let (mut last, mut overshoot) = (f64::INFINITY, 0.0);
            for rounds in 1..=MOST_ROUNDS {
                run.report(stage, rounds as u64, MOST_ROUNDS as u64)?;
                let (guards, max_products) =
                    if rounds == 1 { (2, FIRST_PRODUCTS) } else { (0, LATER_PRODUCTS) };
                let update = |t: usize, current: &Subspace, pulls: &[Pull]| {
                    let solver =
                        EigenSolver { guards, max_products, ..EigenSolver::new(shape.ranks[first + t]) };
                    let solver = solver.which(shape.which).tolerance(tolerance / 2.0);
                    let pulled = Pulled { own: &operators[first + t], pulls };
                    solver.solve_from(&pulled, current.vectors.as_ref()).into()
                };
                let movement = round(chain, &links[first..], 1, overshoot, update);
                if movement < tolerance {
                    return Ok(Ending { rounds, converged: true });
                }
                if chain.len() > 1 {
                    overshoot = best_overshoot(movement / last);
                }
                last = movement;
            }
            Ok(Ending { rounds: MOST_ROUNDS, converged: false })
        };
        let endings: Vec<Ending> = self.chains.par_iter_mut().map(settle).collect::<Result<_, _>>()?;
        Ok(Ending {
            rounds: endings.iter().map(|ending| ending.rounds).max().unwrap_or(0),
            converged: endings.iter().all(|ending| ending.converged),
        })
    }

    /// One subspace for each operator.
    pub fn subspaces(&self) -> Vec<&Subspace> {
        self.chains.iter().flat_map(|(span, chain)| &chain[span.keeps.clone()]).collect()
    }
}

/// A strong pull lets each snapshot move only a little before its neighbours follow, so plain rounds creep.
/// This is Young's over-relaxation for rounds that shrink the movement at this `rate`.
fn best_overshoot(rate: f64) -> f32 {
    (2.0 / (1.0 + (1.0 - rate.min(SLOWEST_RATE)).sqrt()) - 1.0) as f32
}

/// The sum of at least one operator.
struct Sum<'a, O>(&'a [O]);

impl<O: Operator + Sync> Operator for Sum<'_, O> {
    fn size(&self) -> usize {
        self.0[0].size()
    }

    fn apply(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        out.fill(0.0);
        // Terms are added in order, so that rounding does not depend on the number of threads.
        for terms in self.0.chunks(rayon::current_num_threads()) {
            for image in terms.par_iter().map(|term| term.times(thin)).collect::<Vec<_>>() {
                out += image;
            }
        }
    }
}
