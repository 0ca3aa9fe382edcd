//! The views of a series in which jumps are sought, and the share of the level that they get.

use std::sync::Arc;

use blockshift_dependence::{JumpTest, Path};
use blockshift_embedding::{BinnedSegment, Component, Kind, NullModel, Residuals, TooManyBins};
use blockshift_linalg::{Gram, median};
use blockshift_measure::{Products, Variation};
use blockshift_network::Weights;
use blockshift_twosample::{Features, Standardised};

/// The jumps' share of the level where the scan sees faint changes. Those lie near the threshold, and jumps far from it.
pub(crate) const MINOR_SHARE: f64 = 0.2;
/// Their share where dependence has taken much of the scan's power anyway.
const EVEN_SHARE: f64 = 0.5;

/// Neighbours that are correlated by no more than this cost it little.
const SLIGHT: f64 = 0.1;

/// The test for jumps of a series, at the positions of its model's design.
#[derive(Debug, Clone, Default)]
pub struct Jumps {
    /// The moves.
    pub test: JumpTest,
    /// Its share of the level. The scan has the rest.
    pub(crate) share: f64,
    /// What the measured views were taken from, which also places each change.
    pub(crate) products: Option<Arc<Products>>,
    /// While these are held, the scan of the whole series need not count them again.
    _residuals: Vec<Residuals>,
}

impl Jumps {
    /// Prepares for jumps of these `kinds`, or of any if none is given.
    ///
    /// It looks at the pairs, the nodes and the volume as they are measured, and at the scan's membership, which shows a
    /// few nodes that move among many that stay. More noise would move the measured views of signed weights, so those are
    /// seen in the scan's degrees and ties instead.
    pub fn new(model: &NullModel, variation: &Variation, kinds: &[Kind]) -> Result<Self, TooManyBins> {
        let (fine, similarity, series) = (variation.segment(), variation.similarity(), model.series());
        let coarse = BinnedSegment::new(model.design(), model.design().whole())?;
        let residuals = model.residuals(&coarse);
        let Features { components, dependence } = Features::unfiltered(residuals.clone(), model, &coarse);
        let sought = |kind: Kind| kinds.is_empty() || kinds.contains(&kind);
        let edges = |units: &[usize]| units.iter().map(|&unit| series.sums(unit).edges as f64).sum::<f64>();
        let one_tie = median(fine.bins().iter().map(|bin| edges(&bin.units))).max(1.0).recip();
        let mut paths = Vec::new();
        let is_signed = series.weights() == Weights::Signed && !series.is_low_rank();
        if !is_signed && Kind::ALL.into_iter().all(sought) {
            paths.push(path(fine, &similarity.pairs, one_tie));
        }
        if !is_signed && sought(Kind::Activity) {
            paths.extend(similarity.nodes.iter().map(|nodes| path(fine, nodes, one_tie / 2.0)));
            paths.extend(
                similarity.levels.iter().map(|levels| path(fine, &Gram::of_values(levels), one_tie.powi(2))),
            );
        }
        let is_seen = |own: Component| own == Component::Membership || is_signed && own.is_per_node();
        for own in
            components.into_iter().filter(|own| is_seen(own.component()) && sought(own.component().kind()))
        {
            paths.push(path(&coarse, &Standardised::new(own.residuals, &coarse).gram, 1.0));
        }
        let test = JumpTest::new(&paths);
        let is_white =
            [Component::Total, Component::Membership].iter().all(|&own| dependence.of(own).at(1) <= SLIGHT);
        let share = if is_white { MINOR_SHARE } else { EVEN_SHARE };
        let share = if test.is_empty() { 0.0 } else { share };
        Ok(Self { share, test, products: variation.products(), _residuals: residuals })
    }
}

fn path(segment: &BinnedSegment, gram: &Gram, quantum: f64) -> Path {
    let starts = (0..=segment.bins().len()).map(|bin| segment.start_of(bin).0).collect();
    let gaps = segment.gaps().to_vec();
    Path { gram: segment.centred(gram), starts, gaps, cycle: segment.strata().len(), quantum }
}
