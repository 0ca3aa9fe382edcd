//! Development as a curve: what changes with age among independent subjects or samples, and whether in a straight line.

use blockshift_embedding::{BinnedSegment, NullModel};
use blockshift_linalg::dense::least_squares;
use blockshift_linalg::dot;
use blockshift_resample::{Randomisation, Rearranged, Run, TestOptions, student_limit};
use blockshift_twosample::{Features, Prewhitening, test_contrasts};
use faer::Mat;
use serde::{Deserialize, Serialize};

use super::quadratic::{Quadratic, outer};
use crate::DiagnosticError;
use crate::quantities::{self, Quantities};

/// Subjects are pooled only beyond this many.
const MOST_BINS: usize = 256;
/// So many of the strongest pairs, nodes and blocks get a curve.
const CURVES: usize = 6;
const CURVE_POINTS: usize = 25;

/// What changes with age. The lists have the strongest first, and are empty unless there is a trend.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Development {
    /// Does the course depart from a straight line in age? None unless there is a trend.
    pub bend_p_value: Option<f64>,
    /// The pairs of nodes.
    pub pairs: Vec<Slope<Pair>>,
    /// The nodes, by their mean weight with another.
    pub nodes: Vec<Slope<Node>>,
    /// The pairs of communities.
    pub blocks: Vec<Slope<Pair>>,
    /// The names in each community of the pooled network; none if those are the user's groups.
    pub communities: Vec<Vec<String>>,
}

/// Two nodes, or two communities.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    /// One; in a directed network, the sender.
    pub source: String,
    /// The other.
    pub target: String,
}

/// One node.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Its label, or else its name.
    pub name: String,
}

/// A mean weight that changes with age.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Slope<K> {
    /// Whose it is.
    #[serde(flatten)]
    pub of: K,
    /// Its growth per unit of time, given strata and covariates.
    pub slope: f64,
    /// Adjusted for the false discovery rate within its list. None is surer than the trend itself.
    pub p_value: f64,
    /// For the strongest few, their course.
    #[serde(skip)]
    pub curve: Option<Curve>,
}

/// A straight line in age, or a parabola if the course bends.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// Each bin's time and value, without the effects of strata and covariates.
    pub points: Vec<(f64, f64)>,
    /// At even times: the time, the fit, and half the width of its pointwise 95% band.
    pub fit: Vec<[f64; 3]>,
}

impl Development {
    /// That of a whole series, given the p-value of its `trend`.
    pub fn find(
        model: &NullModel,
        trend: f64,
        options: &TestOptions,
        run: &Run,
    ) -> Result<Self, DiagnosticError> {
        let (design, nodes) = (model.design(), model.series().nodes());
        if trend > options.level {
            return Ok(Self::default());
        }
        let segment = BinnedSegment::pooled(design, design.whole(), MOST_BINS, &[])?;
        let bend = bend_p_value(model, options, &run.child("bend"))?;
        let regression = Regression {
            segment: &segment,
            degree: 1 + usize::from(bend <= options.level),
            trend,
            level: options.level,
            run,
        };
        let label = |node: usize| nodes.labels()[node].clone();
        let pair = |[source, target]: [String; 2]| Pair { source, target };
        let members =
            |id: u32| (0..nodes.len()).filter(|&node| model.communities()[node] == id).map(label).collect();
        Ok(Self {
            bend_p_value: Some(bend),
            pairs: regression.slopes(quantities::pairs(model, &segment), |ends| pair(ends.map(label))),
            nodes: regression.slopes(quantities::nodes(model, &segment), |node| Node { name: label(node) }),
            blocks: regression.slopes(quantities::blocks(model, &segment), |ends| {
                pair(ends.map(|id| nodes.community_name(id as u32)))
            }),
            communities: (0..model.k() as u32).filter(|_| nodes.groups().is_none()).map(members).collect(),
        })
    }
}

/// Age becomes a covariate, and what is left is tested along its square and its cube.
fn bend_p_value(model: &NullModel, options: &TestOptions, run: &Run) -> Result<f64, DiagnosticError> {
    let (series, design) = (model.series(), model.design());
    let ages = (0..series.unit_count()).map(|unit| series.layout().time(unit).position).collect();
    let model = model.for_selection(series.clone(), design.clone().with_covariate(ages));
    let segment = BinnedSegment::new(model.design(), design.whole())?;
    let ages = standardised(segment.times());
    // Residuals grow with the root of a bin's size.
    let roots = segment.bins().iter().map(|bin| (bin.units.len() as f64).sqrt());
    let form = |power: i32| {
        let powers = Vec::from_iter(ages.iter().zip(roots.clone()).map(|(age, root)| root * age.powi(power)));
        outer(&segment.projector().times(&powers))
    };
    let Features { components, .. } = Features::of_wholes(&model, &segment, Prewhitening::Full);
    let statistic = Quadratic::of_components(vec![form(2), form(3)], &components, 0);
    Ok(Rearranged(statistic, segment.permutation()).test(options, run)?.p_value())
}

/// With the mean 0 and the range 1.
fn standardised(times: &[f64]) -> Vec<f64> {
    let (mean, [first, last]) = (times.iter().sum::<f64>() / times.len() as f64, ends(times));
    times.iter().map(|time| (time - mean) / (last - first)).collect()
}

fn ends(times: &[f64]) -> [f64; 2] {
    times.iter().fold([f64::MAX, f64::MIN], |[first, last], &time| [first.min(time), last.max(time)])
}

struct Regression<'a> {
    segment: &'a BinnedSegment,
    /// Of the curves that are drawn.
    degree: usize,
    trend: f64,
    level: f64,
    run: &'a Run,
}

impl Regression<'_> {
    fn slopes<K: Copy, N>(
        &self,
        Quantities { keys, values }: Quantities<K>,
        name: impl Fn(K) -> N,
    ) -> Vec<Slope<N>> {
        let age = self.segment.projector().times(self.segment.times());
        let evidence =
            test_contrasts(self.segment, std::slice::from_ref(&age), values.as_ref(), self.level, self.run);
        let mut found =
            Vec::from_iter(evidence.into_iter().enumerate().filter(|(_, own)| own.p_value <= self.level));
        found.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let slopes = found.into_iter().enumerate().map(|(rank, (row, evidence))| {
            let values = Vec::from_iter(values.row(row).iter().map(|&value| f64::from(value)));
            Slope {
                of: name(keys[row]),
                slope: dot(&age, &values) / dot(&age, &age),
                p_value: evidence.p_value.max(self.trend),
                curve: (rank < CURVES).then(|| self.curve(&values)),
            }
        });
        slopes.collect()
    }

    /// Least squares, with a sandwich variance for the band.
    fn curve(&self, values: &[f64]) -> Curve {
        let (times, nuisance, count) = (self.segment.times(), self.segment.nuisance(), values.len());
        let ages = standardised(times);
        let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / count as f64;
        let centres = [1, 2].map(|power| mean(&mut ages.iter().map(|age| age.powi(power))));
        let term = |age: f64, term: usize| age.powi(term as i32 + 1) - centres[term];
        let design = Mat::from_fn(count, self.degree + nuisance.ncols(), |bin, column| {
            match column.checked_sub(self.degree) {
                Some(column) => nuisance[(bin, column)],
                None => term(ages[bin], column),
            }
        });
        let solution = least_squares(design.as_ref(), Mat::identity(count, count).as_ref());
        let fitted = &design * (&solution * Mat::from_fn(count, 1, |bin, _| values[bin]));
        let residuals = Vec::from_iter((0..count).map(|bin| values[bin] - fitted[(bin, 0)]));
        let weights = |age: f64| {
            let weight = |bin| {
                1.0 / count as f64
                    + (0..self.degree).map(|own| term(age, own) * solution[(own, bin)]).sum::<f64>()
            };
            Vec::from_iter((0..count).map(weight))
        };
        let freedom = count.saturating_sub(design.ncols()).max(2) as f64;
        let at = |point: usize| {
            let between =
                |[first, last]: [f64; 2]| first + (last - first) * point as f64 / (CURVE_POINTS - 1) as f64;
            let weights = weights(between(ends(&ages)));
            let variance: f64 =
                weights.iter().zip(&residuals).map(|(weight, left)| (weight * left).powi(2)).sum();
            [
                between(ends(times)),
                dot(&weights, values),
                student_limit(0.025, freedom) * (variance * count as f64 / freedom).sqrt(),
            ]
        };
        Curve {
            points: (0..count)
                .map(|bin| (times[bin], dot(&weights(ages[bin]), values) + residuals[bin]))
                .collect(),
            fit: (0..CURVE_POINTS).map(at).collect(),
        }
    }
}
