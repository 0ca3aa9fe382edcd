//! What one pass over a snapshot's weights tells.

use serde::{Deserialize, Serialize};

use crate::Snapshot;

/// Beyond this, squares and sums of weights leave the range of `f32`.
pub const LARGEST_WEIGHT: f32 = 1e15;

/// The narrowest family that holds every weight of a series.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Weights {
    /// 0 or 1.
    #[default]
    Binary,
    /// Whole numbers, none negative.
    Counts,
    /// Any numbers, none negative.
    Positive,
    /// Some are negative, or could be: correlations.
    Signed,
}

/// Sums over a snapshot's pairs, each taken once.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sums {
    /// The pairs with a weight.
    pub edges: u64,
    /// The sum of the weights.
    pub total: f64,
    /// The sum of their squares; not taken for a low-rank snapshot, where it is costly.
    pub squares: f64,
    /// No weight is larger than this in size.
    pub largest: f32,
    /// What the weights are like.
    pub weights: Weights,
}

impl Sums {
    /// Fails with the first weight that cannot be used.
    pub(crate) fn of(snapshot: &Snapshot, directed: bool) -> Result<Self, f32> {
        let mut sums = Self::default();
        match snapshot {
            Snapshot::Sparse(edges) => sums.add(edges.iter().map(|edge| edge.weight))?,
            Snapshot::Dense(matrix) => (0..matrix.ncols()).try_for_each(|j| {
                sums.add(matrix.col_as_slice(j)[..if directed { matrix.nrows() } else { j }].iter().copied())
            })?,
            Snapshot::LowRank(factor) => {
                let mut with_loops = 0.0;
                for sample in (0..factor.ncols()).map(|j| factor.col_as_slice(j)) {
                    sums.total = 0.0;
                    sums.add(sample.iter().copied())?;
                    with_loops += sums.total * sums.total;
                }
                let present =
                    snapshot.presence(factor.nrows(), false).iter().filter(|&&here| here).count() as u64;
                sums = Self {
                    edges: present * present.saturating_sub(1) / 2,
                    total: (with_loops - f64::from(factor.squared_norm_l2())) / 2.0,
                    squares: 0.0,
                    largest: 1.0,
                    weights: Weights::Signed,
                };
            }
        }
        Ok(sums)
    }

    /// Has no branch on a weight, which would often be mispredicted.
    fn add(&mut self, mut weights: impl Iterator<Item = f32> + Clone) -> Result<(), f32> {
        let (mut own, mut negative, mut fraction) = (*self, false, false);
        for weight in weights.clone() {
            own.edges += u64::from(weight != 0.0);
            own.total += f64::from(weight);
            own.squares += f64::from(weight).powi(2);
            own.largest = if weight.abs() > own.largest { weight.abs() } else { own.largest };
            negative |= weight < 0.0;
            fraction |= weight != (weight as i64) as f32;
        }
        if own.total.is_nan() || own.largest > LARGEST_WEIGHT {
            return Err(weights
                .find(|weight| weight.is_nan() || weight.abs() > LARGEST_WEIGHT)
                .unwrap_or(f32::NAN));
        }
        let family = match (negative, fraction) {
            (true, _) => Weights::Signed,
            (_, true) => Weights::Positive,
            _ if own.largest > 1.0 => Weights::Counts,
            _ => Weights::Binary,
        };
        *self = Self { weights: own.weights.max(family), ..own };
        Ok(())
    }
}
