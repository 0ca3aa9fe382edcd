//! From residuals to features that may be permuted: bins of equal variance, without serial dependence.

use blockshift_dependence::{Autocorrelation, Floor, estimate};
use blockshift_embedding::{BinnedSegment, Component, NullModel, Residuals};
use blockshift_linalg::dense::{narrow, product, product_f64};
use blockshift_linalg::{Gram, median};
use faer::Mat;
use rayon::prelude::*;

use crate::covariates::{Covariates, expected_products};
use crate::lanes::ROWS;
use crate::serial::spacing;
use crate::{Dependence, Norm, bursts};

/// Members are said to turn over if more than this share of them come or go.
const NOTABLE_TURNOVER: f64 = 0.1;

/// A bin's variance is shrunk as if so many more of its features were typical. That caps a single feature at about
/// 4.5 standard deviations.
const PRIOR_FEATURES: f64 = 48.0;
/// The rows that are looked at one by one. A change that a single row can show also makes it vary most.
const MOST_ROWS: usize = 128;
/// Many bins leave room for fewer rows.
const MOST_PRODUCTS: usize = 1 << 21;

/// Which dependence in time is removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prewhitening {
    /// All that was found.
    Full,
    /// Lasting edges and wandering activity, but not the communities' own drift.
    KeepDrift,
}

/// One component's residuals, with the weighted sums of bins that stand in for the bins.
#[derive(Debug, Clone)]
pub struct Standardised {
    /// The residuals.
    pub residuals: Residuals,
    /// The weights, one sum in each column.
    pub(crate) weights: Mat<f64>,
    /// The inner products of the sums.
    pub gram: Gram,
    /// With covariates, what their removal adds to the products, as shares of the sum of squares.
    bias: Option<Gram>,
}

impl Standardised {
    /// Gives the bins about equal norms, so that busy days count like quiet ones.
    pub fn new(residuals: Residuals, segment: &BinnedSegment) -> Self {
        Self::unweighted(residuals).equalised(segment)
    }

    fn unweighted(residuals: Residuals) -> Self {
        let gram = residuals.gram.clone();
        Self { weights: Mat::identity(gram.points(), gram.points()), gram, residuals, bias: None }
    }

    /// What it measures.
    pub fn component(&self) -> Component {
        self.residuals.component
    }

    /// The U-centred products of the bins, without what bursts add to those at most `trim` apart.
    pub fn products(&self, trim: usize) -> Gram {
        self.products_of(self.gram.clone(), Norm::Dense, trim)
    }

    /// The same for the `gram` of all its rows, or of one, as a `norm` needs.
    pub(crate) fn products_of(&self, mut gram: Gram, norm: Norm, trim: usize) -> Gram {
        if let Some(bias) = &self.bias {
            gram.0 -= &bias.0 * gram.trace();
        }
        bursts::outlasting(gram, norm, trim)
    }

    /// The rows that are looked at one by one.
    pub(crate) fn most_varied_rows(&self) -> Vec<usize> {
        let Residuals { row_squares, nodes, .. } = &self.residuals;
        let mut rows: Vec<usize> = (0..nodes.len()).filter(|&row| row_squares[row] > 0.0).collect();
        rows.sort_by(|&a, &b| row_squares[b].total_cmp(&row_squares[a]));
        rows.truncate((MOST_PRODUCTS / self.gram.points().pow(2)).clamp(ROWS / 2, MOST_ROWS));
        rows
    }

    /// What any one row adds to the inner products of the sums.
    pub(crate) fn row_grams(&self) -> impl Fn(usize) -> Gram + Sync {
        let weights = narrow(self.weights.as_ref());
        move |row| match self.residuals.table.row(row) {
            // The same either way, but quicker in this order.
            own if own.nrows() <= 4 * own.ncols() => Gram::of(product(own, weights.as_ref()).as_ref()),
            own => Gram::of(own).combined(self.weights.as_ref()),
        }
    }

    fn with_bias(self, segment: &BinnedSegment) -> Self {
        let bias = (!Covariates::of(segment).is_empty())
            .then(|| expected_products(&self.residuals.gram, segment.projector(), &self.weights));
        Self { bias, ..self }
    }

    fn combined(mut self, weights: &Mat<f64>) -> Self {
        self.weights = product_f64(self.weights.as_ref(), weights.as_ref());
        self.gram = self.gram.combined(weights.as_ref());
        self
    }

    /// Each bin's variance is shrunk towards the typical one. A total is then left almost as it is, and only its
    /// extremes are pulled in.
    fn equalised(self, segment: &BinnedSegment) -> Self {
        let own = self.gram.squared_norms();
        let features = self.residuals.features as f64;
        let typical = median(own.iter().copied().filter(|&own| own > 0.0));
        let prior = PRIOR_FEATURES / features * typical;
        self.divided(&own.iter().map(|own| own + prior).collect::<Vec<_>>(), segment)
    }

    /// Divides each bin by its spread, after centring each stratum by precision. Quiet bins would otherwise share
    /// the noisy bins' error in the mean, magnified, and a change of noise would look like a change of network.
    fn divided(self, variances: &[f64], segment: &BinnedSegment) -> Self {
        let typical = median(variances.iter().copied());
        if variances.iter().any(|&variance| variance <= 0.0) {
            return self;
        }
        let mut weights = Mat::zeros(variances.len(), variances.len());
        for bins in segment.strata() {
            let precision: f64 = bins.iter().map(|&bin| variances[bin].recip()).sum();
            let shares = Vec::from_iter(bins.iter().map(|&bin| (variances[bin] * precision).recip()));
            for &t in &bins {
                let (column, scale) = (weights.col_as_slice_mut(t), (typical / variances[t]).sqrt());
                bins.iter()
                    .zip(&shares)
                    .for_each(|(&s, share)| column[s] = (f64::from(s == t) - share) * scale);
            }
        }
        self.combined(&weights)
    }

    pub(crate) fn prewhitened(
        self,
        segment: &BinnedSegment,
        dependence: &Dependence,
        how: Prewhitening,
    ) -> Self {
        let autocorrelation = match (how, self.component()) {
            (Prewhitening::KeepDrift, Component::Membership | Component::Connectivity) => {
                dependence.of(Component::Ties)
            }
            (_, component) => dependence.of(component),
        };
        let white = match autocorrelation.is_white() {
            true => self,
            false => self.combined(&autocorrelation.prewhitener(spacing(segment))).equalised(segment),
        };
        white.combined(&segment.projector().0)
    }
}

/// Features whose bins are exchangeable within strata if nothing changed.
#[derive(Debug, Clone)]
pub struct Features {
    /// The components that were asked for.
    pub components: Vec<Standardised>,
    /// The dependence that was removed.
    pub dependence: Dependence,
}

impl Features {
    /// The features of some `components`, fully prewhitened.
    pub fn new(model: &NullModel, segment: &BinnedSegment, components: &[Component]) -> Self {
        Self::unfiltered(model.residuals(segment), model, segment).prewhitened(
            segment,
            components,
            Prewhitening::Full,
        )
    }

    /// Those of all components, without single rows.
    pub fn of_wholes(model: &NullModel, segment: &BinnedSegment, how: Prewhitening) -> Self {
        Self::unfiltered(model.products(segment), model, segment).prewhitened(segment, &Component::ALL, how)
    }

    /// Those of all of a model's `residuals`, whose dependence is estimated but not yet removed.
    pub fn unfiltered(residuals: Vec<Residuals>, model: &NullModel, segment: &BinnedSegment) -> Self {
        let all = standardise(residuals, segment, model.is_measured());
        let mut dependence = Dependence::default();
        let (common, tangent) = all.split_at(Component::ALL.len());
        for own in common.iter().rev().chain(tangent).filter(|_| segment.is_serial()) {
            // Noise that lasts shows best where there are most features, and adds up to the coarser components'.
            let finer = own.component().finer().map(|finer| &all[finer as usize]);
            let is_few = is_few(own.component());
            let floor = finer.map_or_else(Floor::default, |finer| Floor {
                autocorrelation: dependence.of(finer.component()).clone(),
                steps: dependence.estimate(finer.component()).steps.clone(),
                share: is_few.then(|| finer.residuals.dispersion() / own.residuals.dispersion()),
            });
            // The entries of a block table may well move as one, and so may the degrees where members come and go.
            let is_one =
                is_few || own.component() == Component::Degree && own.residuals.turnover > NOTABLE_TURNOVER;
            let features = if is_one { 1 } else { own.residuals.features };
            dependence.estimates[own.component() as usize] =
                estimate(&own.gram, spacing(segment), features, floor);
        }
        // A member who leaves takes all its ties along, so the finer components last as the degrees do.
        let (degree, turnover) = (dependence.of(Component::Degree).clone(), all[0].residuals.turnover);
        for component in [Component::Connectivity, Component::Membership, Component::Ties] {
            let own = &mut dependence.estimates[component as usize].autocorrelation;
            let mixed = Autocorrelation::mixture(&[own.clone(), degree.clone()], &[1.0 - turnover, turnover]);
            *own = own.slower(&mixed, segment.bins().len()).clone();
        }
        let per_node = all.iter().filter(|own| segment.is_serial() && own.component().is_per_node());
        dependence.trim =
            bursts::reach(&per_node.map(|own| &own.gram).collect::<Vec<_>>(), segment.bins().len());
        Self { components: all, dependence }
    }

    /// Some `components` of the unfiltered features, with their dependence removed.
    #[must_use]
    pub fn prewhitened(&self, segment: &BinnedSegment, components: &[Component], how: Prewhitening) -> Self {
        let Self { components: all, dependence } = self;
        let wanted = all.par_iter().filter(|own| own.component().is_among(components));
        let prewhitened =
            |own: &Standardised| own.clone().prewhitened(segment, dependence, how).with_bias(segment);
        Self { components: wanted.map(prewhitened).collect(), dependence: dependence.clone() }
    }
}

/// The dependence between the bins of a segment.
pub fn dependence_between(model: &NullModel, segment: &BinnedSegment) -> Dependence {
    match segment.is_serial() {
        true => Features::unfiltered(model.products(segment), model, segment).dependence,
        false => Dependence::default(),
    }
}

fn is_few(component: Component) -> bool {
    matches!(component, Component::Total | Component::Connectivity)
}

/// Measurements have no variance that follows from their mean, so the noise of a bin's total and block table is read
/// from its ties.
fn standardise(all: Vec<Residuals>, segment: &BinnedSegment, is_measured: bool) -> Vec<Standardised> {
    let noise = all[Component::Ties as usize].gram.squared_norms();
    let standardised = |residuals: Residuals| match is_measured && is_few(residuals.component) {
        true => Standardised::unweighted(residuals).divided(&noise, segment).equalised(segment),
        false => Standardised::new(residuals, segment),
    };
    all.into_par_iter().map(standardised).collect()
}
