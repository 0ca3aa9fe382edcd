//! Two-sample U-statistics of the features: over all rows of a component, and over the rows that stand out.

use blockshift_embedding::{BinnedSegment, Component};
use blockshift_linalg::{Gram, vectorised};
use blockshift_resample::{Scheme, Scorer, Seed};
use faer::Mat;
use rayon::prelude::*;

use crate::bursts::{Norm, longest_trim};
use crate::covariates::Covariates;
use crate::kernel::Kernels;
use crate::lanes::{Lanes, ROWS, WHOLES};
use crate::sweep::{Order, Sums, Sweep};
use crate::{Contrast, ContrastStatistic, Features, Standardised};

/// Rows count by what they have beyond this standard score.
const THRESHOLD: f32 = 2.0;
/// The weight of a row's own variance beside that of all rows.
const OWN_SHARE: f64 = 0.25;
/// A row helps to place a change by what it has beyond this standard score.
const TELLING: f64 = 3.0;
/// Rows are counted if they stand out as far as one in this many does in random orders.
const CROWD_ONE_IN: usize = 10;
/// The 99% point of the standardised count of such rows.
const CROWD_SCORE: f64 = 2.33;
/// The random orders that show how far rows stand out by chance.
const CROWD_DRAWS: u64 = 8;
/// The orders that are scored while some rows' products are in the cache. Their totals have to fit there too.
const BATCH: usize = 8;

/// One way to look at the features.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct View {
    /// What is looked at.
    pub component: Component,
    /// How its rows are summed.
    pub norm: Norm,
}

/// The rows of a component that vary most, each with its own kernel.
struct SparseView {
    component: usize,
    rows: Vec<usize>,
    kernels: Vec<Kernels<ROWS, i16>>,
}

/// The standardised squared difference of means, without self-products, for each of some contrasts.
pub struct UStatistic {
    features: Features,
    bins: usize,
    sweep: Sweep,
    /// A lane for each component.
    dense: Kernels<WHOLES, f32>,
    sparse: Vec<SparseView>,
}

impl UStatistic {
    /// Prepares the `contrasts` on the features of a segment.
    pub fn new(features: Features, segment: &BinnedSegment, contrasts: Vec<Contrast>) -> Self {
        let bins = segment.bins().len();
        let sweep = Sweep::new(segment, &contrasts, Covariates::of(segment));
        let trim = features.dependence.trim;
        let dense = Kernels::new(bins, features.components.iter().map(|own| own.products(trim)));
        let per_node =
            features.components.iter().enumerate().filter(|(_, own)| own.component().is_per_node());
        // One row's burst is too weak to be seen as such, and strong enough to mislead.
        let trim = if segment.is_serial() { longest_trim(bins) } else { 0 };
        // A lasting tie is one row's own slow noise, which the common filter does not remove.
        let ties_last = !features.dependence.of(Component::Ties).is_white();
        let view = |(component, own): (usize, &Standardised)| {
            let is_slow = segment.is_serial() && ties_last && own.component() == Component::Ties;
            (!is_slow)
                .then(|| SparseView::new(component, own, trim))
                .filter(|view| !(segment.is_serial() && view.is_crowded(segment)))
                .unwrap_or(SparseView { component, rows: Vec::new(), kernels: Vec::new() })
        };
        let sparse = Vec::from_iter(per_node).into_par_iter().map(view).collect();
        Self { features, bins, sweep, dense, sparse }
    }

    /// The features that it compares.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The views, in the order of the scores.
    pub fn views(&self) -> Vec<View> {
        let view = |own: &Standardised, norm| View { component: own.component(), norm };
        let dense = self.features.components.iter().map(|own| view(own, Norm::Dense));
        dense
            .chain(self.sparse.iter().map(|own| view(&self.features.components[own.component], Norm::Sparse)))
            .collect()
    }

    /// The inner products of the bins in each sparse view, before any dependence is removed. It has the rows that stand
    /// out in any contrast, weighted by how far: rows that were chosen at one place would make a step of any drift.
    pub fn sparse_grams(&self) -> Vec<Gram> {
        let gram = |view: &SparseView| {
            let (table, mut sum) =
                (&self.features.components[view.component].residuals.table, Mat::zeros(self.bins, self.bins));
            self.standing_out(view)
                .into_iter()
                .for_each(|(row, excess)| sum += Gram::of(table.row(row)).0 * excess);
            Gram(sum)
        };
        self.sparse.iter().map(gram).collect()
    }

    /// The rows whose observed scores are telling, and by how much.
    fn standing_out(&self, view: &SparseView) -> Vec<(usize, f64)> {
        let scores =
            view.largest(&self.sweep, &Vec::from_iter(0..self.bins as u32)).into_iter().map(|best| best.0);
        let excesses = view.rows.iter().zip(scores).map(|(&row, score)| (row, f64::from(score) - TELLING));
        excesses.filter(|(_, excess)| *excess > 0.0).collect()
    }
}

impl SparseView {
    fn new(component: usize, features: &Standardised, trim: usize) -> Self {
        let bins = features.gram.points();
        let (rows, gram) = (features.most_varied_rows(), features.row_grams());
        let products = |&row: &usize| features.products_of(gram(row), Norm::Sparse, trim);
        let mut kernels: Vec<Kernels<ROWS, i16>> =
            rows.par_chunks(ROWS).map(|rows| Kernels::new(bins, rows.iter().map(products))).collect();
        // A row's own mean square includes its change, so it is shrunk towards the common one.
        let common = kernels.iter().flat_map(|own| own.mean_squares).sum::<f64>() / rows.len() as f64;
        kernels.iter_mut().for_each(|kernels| kernels.standardise(|own| common + OWN_SHARE * (own - common)));
        Self { component, rows, kernels }
    }

    /// Writes the root of the rows' squared excesses, for each contrast in each of some `orders`.
    fn score<'a>(
        &self,
        sweep: &Sweep,
        orders: &[Order],
        (sums, totals): (&mut Sums<ROWS>, &mut [Lanes<{ ROWS / 2 }>]),
        scores: impl Iterator<Item = &'a mut [f32]>,
    ) {
        vectorised(
            #[inline(always)]
            || {
                totals.fill(Lanes::ZERO);
                for kernels in &self.kernels {
                    for (order, totals) in orders.iter().zip(totals.chunks_exact_mut(sweep.contrasts)) {
                        sweep.score(
                            kernels,
                            order,
                            sums,
                            #[inline(always)]
                            |contrast, own| {
                                let mut total = totals[contrast];
                                for half in own.0.as_chunks().0 {
                                    total = total.combine(Lanes(*half), add_excess);
                                }
                                totals[contrast] = total;
                            },
                        );
                    }
                }
                for (scores, totals) in scores.zip(totals.chunks_exact(sweep.contrasts)) {
                    for (score, total) in scores.iter_mut().zip(totals) {
                        *score = total.sum().sqrt();
                    }
                }
            },
        );
    }

    /// Each row's largest score in an order of the `bins`, if any is positive, and the first contrast that has it.
    fn largest(&self, sweep: &Sweep, bins: &[u32]) -> Vec<(f32, usize)> {
        let (mut sums, mut order) = (sweep.sums(), Order::default());
        sweep.arrange(bins, &mut order);
        let of_rows = |kernels| {
            let (mut best, mut places) = (Lanes::<ROWS>::ZERO, [0; ROWS]);
            vectorised(
                #[inline(always)]
                || {
                    sweep.score(
                        kernels,
                        &order,
                        &mut sums,
                        #[inline(always)]
                        |contrast, scores| {
                            for (lane, place) in places.iter_mut().enumerate() {
                                let (score, known, contrast) =
                                    (scores.0[lane], best.0[lane], contrast as u32);
                                let leads = (score > known) | (score == known) & (contrast < *place);
                                *place = if leads { contrast } else { *place };
                                best.0[lane] = if leads { score } else { known };
                            }
                        },
                    );
                },
            );
            best.0.into_iter().zip(places.map(|place| place as usize))
        };
        self.kernels.iter().flat_map(of_rows).take(self.rows.len()).collect()
    }

    /// Whether many more rows stand out than in random orders. A change of so many shows in the dense norm too. What does
    /// not is turnover, or noise that lasts in some rows and not in others, and then no one row is evidence of anything.
    fn is_crowded(&self, segment: &BinnedSegment) -> bool {
        let bins = segment.bins().len();
        let splits = (0..bins).map(|at| Contrast::Split { start: 0, at, end: bins });
        let length = (bins / 4).max(2);
        let episodes = (0..bins - length).map(|start| Contrast::Episode(start..start + length));
        let sweep = Sweep::new(segment, &Vec::from_iter(splits.chain(episodes)), Covariates::default());
        let largest = |order: &[u32]| self.largest(&sweep, order);
        let mut order = Vec::from_iter(0..bins as u32);
        let (observed, permutation) = (largest(&order), segment.permutation());
        let mut by_chance = Vec::new();
        for draw in 0..CROWD_DRAWS {
            permutation.rearrange(&mut order, &mut Seed(0).generator(draw));
            by_chance.extend(largest(&order).into_iter().map(|best| best.0));
        }
        by_chance.sort_unstable_by(|a, b| b.total_cmp(a));
        let Some(&threshold) = by_chance.get(by_chance.len() / CROWD_ONE_IN) else { return false };
        let expected = self.rows.len() as f64 / CROWD_ONE_IN as f64;
        let places = Vec::from_iter(observed.iter().filter(|best| best.0 > threshold).map(|best| best.1));
        // Rows that all stand out at one place are a change.
        let together = places.iter().map(|at| places.iter().filter(|&other| other == at).count()).max();
        (places.len() - together.unwrap_or(0)) as f64 > expected + CROWD_SCORE * expected.sqrt()
    }
}

impl ContrastStatistic for UStatistic {
    /// A component that has two views shares its weight between them.
    fn view_weights(&self) -> Vec<f64> {
        self.views()
            .iter()
            .map(|view| view.component.weight() * if view.component.is_per_node() { 0.5 } else { 1.0 })
            .collect()
    }

    fn standard_views(&self) -> usize {
        self.features.components.len()
    }

    fn batch(&self) -> usize {
        BATCH
    }

    fn scorer(&self) -> Scorer<'_, f32> {
        let Self { sweep, dense, sparse, bins, features } = self;
        let (contrasts, wholes) = (sweep.contrasts, features.components.len());
        let (mut whole_sums, mut row_sums, mut orders, mut totals) =
            (sweep.sums(), sweep.sums(), Vec::new(), Vec::new());
        let width = (wholes + sparse.len()) * contrasts;
        Box::new(move |batch, scores| {
            orders.resize(batch.len() / bins, Order::default());
            totals.resize(orders.len() * contrasts, Lanes::ZERO);
            scores.fill(0.0);
            for ((bins, order), scores) in
                batch.chunks_exact(*bins).zip(&mut orders).zip(scores.chunks_exact_mut(width))
            {
                vectorised(
                    #[inline(always)]
                    || {
                        sweep.arrange(bins, order);
                        sweep.score(
                            dense,
                            order,
                            &mut whole_sums,
                            #[inline(always)]
                            |contrast, own| {
                                (0..wholes)
                                    .zip(own.0)
                                    .for_each(|(view, score)| scores[view * contrasts + contrast] = score);
                            },
                        );
                    },
                );
            }
            for (place, view) in (wholes..).zip(sparse).filter(|(_, view)| !view.kernels.is_empty()) {
                let scores = scores.chunks_exact_mut(width).map(|own| &mut own[place * contrasts..]);
                view.score(sweep, &orders, (&mut row_sums, &mut totals), scores);
            }
        })
    }
}

#[inline(always)]
fn add_excess(total: f32, score: f32) -> f32 {
    let excess = if score > THRESHOLD { score - THRESHOLD } else { 0.0 };
    total + excess * excess
}
