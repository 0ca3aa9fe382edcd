//! Standardised differences between stretches of cells, as a statistic that can be permuted.

use std::ops::Range;

use blockshift_resample::{Arrangement, Statistic};

use crate::lanes::Lanes;
use crate::tiles::{Tile, pair, stretch};
use crate::{Family, Features};

/// Rows below this standard score are left out of the focused sum.
const FOCUS: f32 = 2.0;

/// Two sets of positions whose means are compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Comparison {
    /// A stretch against all the rest.
    Episode(Range<usize>),
    /// A stretch against the one that follows it.
    Split {
        /// The first position on the left.
        start: usize,
        /// The first position on the right.
        at: usize,
        /// One past the last position on the right.
        end: usize,
    },
}

impl Comparison {
    /// The positions that are set against the others: the episode, or the right side.
    pub fn inside(&self) -> Range<usize> {
        match *self {
            Self::Episode(ref inside) => inside.clone(),
            Self::Split { at, end, .. } => at..end,
        }
    }

    /// The difference of means as a combination of sums over stretches, with unit variance.
    fn terms(&self, cells: usize) -> Vec<(Range<usize>, f64)> {
        match *self {
            Self::Split { start: 0, at, end } if end == cells => {
                Self::Episode(if 2 * at <= cells { 0..at } else { at..cells }).terms(cells)
            }
            Self::Episode(ref inside) => {
                let (m, n) = (inside.len() as f64, cells as f64);
                // Mantel's variance of a sum of centred products.
                let variance = m * (m - 1.0) * (n - m) * (n - m - 1.0) / (2.0 * (n - 2.0) * (n - 3.0));
                if variance > 0.0 { vec![(inside.clone(), variance.sqrt().recip())] } else { Vec::new() }
            }
            Self::Split { start, at, end } => {
                let (left, right) = ((at - start) as f64, (end - at) as f64);
                let within = |side: f64| if side > 1.0 { 2.0 / (side * (side - 1.0)) } else { 0.0 };
                let across = 2.0 / (left * right);
                let spread = (within(left) + within(right) + 2.0 * across).sqrt();
                let weights = [within(left) + across, within(right) + across, -across];
                [start..at, at..end, start..end]
                    .into_iter()
                    .zip(weights.map(|weight| weight / spread))
                    .collect()
            }
        }
    }
}

/// Comparisons whose scores are alike enough under permutation to be summed up by their maximum.
#[derive(Debug, Clone, PartialEq)]
pub struct Class {
    /// Its prior weight among the classes.
    pub weight: f64,
    /// At least one.
    pub comparisons: Vec<Comparison>,
}

impl Class {
    /// The only class, of these comparisons.
    pub fn only(comparisons: Vec<Comparison>) -> Vec<Self> {
        vec![Self { weight: 1.0, comparisons }]
    }
}

struct Lens {
    features: usize,
    family: Family,
    /// The tiles and their rows, if the lens is focused.
    focus: Option<(Vec<Tile>, Vec<usize>)>,
}

/// Scores classes of comparisons in every family.
pub struct Contrasts {
    cells: usize,
    longest: usize,
    broad: Tile,
    lenses: Vec<Lens>,
    comparisons: Vec<Comparison>,
    /// Each comparison's stretches and their weights.
    terms: Vec<Vec<(usize, f32)>>,
    /// Each class's prior weight and comparisons.
    classes: Vec<(f64, Range<usize>)>,
}

/// Working memory of [`Contrasts`].
#[derive(Default)]
pub struct Scratch {
    places: Vec<u32>,
    sums: Vec<Lanes>,
    totals: Vec<Lanes>,
    /// For each lens, each comparison's score.
    scores: Vec<f32>,
}

impl Contrasts {
    /// Prepares the `classes` of comparisons on features of `cells` cells.
    pub fn new(families: &[Features], cells: usize, classes: &[Class]) -> Self {
        let mut comparisons = Vec::new();
        let mut gather = |class: &Class| {
            let start = comparisons.len();
            comparisons.extend_from_slice(&class.comparisons);
            (class.weight, start..comparisons.len())
        };
        let classes = classes.iter().map(&mut gather).collect();
        let terms: Vec<_> = comparisons.iter().map(|comparison| comparison.terms(cells)).collect();
        let longest = terms.iter().flatten().map(|(range, _)| range.len()).max().unwrap_or(1);
        let place = |(range, weight): &(Range<usize>, f64)| {
            (stretch(range.end, range.len(), longest), *weight as f32)
        };
        let terms = terms.iter().map(|terms| terms.iter().map(place).collect()).collect();
        let lens = |(index, features): (usize, &Features), focused: bool| Lens {
            features: index,
            family: features.family,
            focus: focused.then(|| Tile::of_rows(features)),
        };
        let per_node = families.iter().enumerate().filter(|(_, features)| features.family.is_per_node());
        let lenses =
            families.iter().enumerate().map(|f| lens(f, false)).chain(per_node.map(|f| lens(f, true)));
        let broad = Tile::of_families(families, cells);
        Self { cells, longest, broad, lenses: lenses.collect(), comparisons, terms, classes }
    }

    /// Every comparison's score for the cells as observed, class after class, through each lens.
    /// A lens sums all rows of a family, or those that stand out. The channels go through the classes for each lens in turn.
    pub fn observed(&self) -> Vec<Vec<f64>> {
        let mut scratch = Scratch::default();
        self.score_comparisons(&Arrangement::in_order(self.cells, Vec::new()), &mut scratch);
        let lenses = scratch.scores.chunks_exact(self.comparisons.len());
        lenses.map(|scores| scores.iter().copied().map(f64::from).collect()).collect()
    }

    /// The place of a lens's family among those embedded.
    pub fn features_of(&self, lens: usize) -> usize {
        self.lenses[lens].features
    }

    /// The rows that a focused lens sums for one of its comparisons, and by how much each stands out.
    pub fn focus(&self, lens: usize, comparison: &Comparison) -> Vec<(usize, f64)> {
        let index = self.comparisons.iter().position(|known| known == comparison);
        let (Some((tiles, rows)), Some(index)) = (&self.lenses[lens].focus, index) else {
            return Vec::new();
        };
        let mut scratch = Scratch::default();
        self.prepare(&Arrangement::in_order(self.cells, Vec::new()), &mut scratch);
        let scores = tiles.iter().flat_map(|tile| {
            tile.sum_stretches(&scratch.places, self.longest, &mut scratch.sums);
            standard_scores(&self.terms[index], &scratch.sums).0
        });
        rows.iter()
            .zip(scores)
            .filter(|(_, z)| *z > FOCUS)
            .map(|(&row, z)| (row, f64::from(z - FOCUS)))
            .collect()
    }

    fn prepare(&self, arrangement: &Arrangement, scratch: &mut Scratch) {
        let order = &arrangement.units;
        scratch.places.clear();
        for (position, &cell) in order.iter().enumerate() {
            let before = order[..position].iter().rev().take(self.longest - 1);
            scratch.places.extend(before.map(|&other| pair(cell as usize, other as usize) as u32));
        }
        scratch.sums.resize(self.cells * self.longest, Lanes::default());
        scratch.totals.resize(self.comparisons.len(), Lanes::default());
    }

    fn score_comparisons(&self, arrangement: &Arrangement, scratch: &mut Scratch) {
        self.prepare(arrangement, scratch);
        pulp::Arch::new().dispatch(Scoring(self, scratch));
    }
}

/// The inner loop of a permutation, compiled once for each width of vector.
struct Scoring<'a>(&'a Contrasts, &'a mut Scratch);

impl pulp::WithSimd for Scoring<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self(contrasts, Scratch { places, sums, totals, scores }) = self;
        scores.clear();
        contrasts.broad.sum_stretches(places, contrasts.longest, sums);
        for (total, terms) in totals.iter_mut().zip(&contrasts.terms) {
            *total = standard_scores(terms, sums);
        }
        for lens in &contrasts.lenses {
            let Some((tiles, _)) = &lens.focus else {
                scores.extend(totals.iter().map(|total| total.0[lens.features]));
                continue;
            };
            totals.fill(Lanes::default());
            for tile in tiles {
                tile.sum_stretches(places, contrasts.longest, sums);
                for (total, terms) in totals.iter_mut().zip(&contrasts.terms) {
                    *total = total.combine(standard_scores(terms, sums), add_excess);
                }
            }
            scores.extend(totals.iter().map(|total| total.sum().sqrt()));
        }
    }
}

#[inline(always)]
fn add_excess(total: f32, score: f32) -> f32 {
    let excess = if score > FOCUS { score - FOCUS } else { 0.0 };
    total + excess * excess
}

#[inline(always)]
fn standard_scores(terms: &[(usize, f32)], sums: &[Lanes]) -> Lanes {
    let mut scores = Lanes::default();
    for &(stretch, weight) in terms {
        scores = scores.combine(sums[stretch], |score, sum| score + weight * sum);
    }
    scores
}

impl Statistic for Contrasts {
    type Scratch = Scratch;

    fn weights(&self) -> Vec<f64> {
        // The families that have only a broad channel get the weight of two.
        let weights = |lens: &Lens| {
            let factor = if lens.family.is_per_node() { 1.0 } else { 2.0 };
            self.classes.iter().map(move |class| factor * class.0)
        };
        self.lenses.iter().flat_map(weights).collect()
    }

    fn score(&self, arrangement: &Arrangement, scratch: &mut Scratch, channels: &mut [f64]) {
        self.score_comparisons(arrangement, scratch);
        let lenses = scratch.scores.chunks_exact(self.comparisons.len());
        for (scores, channels) in lenses.zip(channels.chunks_exact_mut(self.classes.len())) {
            for (channel, (_, class)) in channels.iter_mut().zip(&self.classes) {
                *channel = f64::from(scores[class.clone()].iter().copied().fold(f32::MIN, f32::max));
            }
        }
    }
}
