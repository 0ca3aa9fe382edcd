//! How amounts are predicted from coarser ones, and what is left of them.

use crate::table::{Amount, Column};

/// Keeps the residual of a rare tie from being huge.
const CONTINUITY: f32 = 0.5;

/// How a coarser change carries over to finer sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// Nonnegative weights scale, and their variance grows with their mean.
    Proportional,
    /// Signed weights shift, and their variance grows with the number of pairs.
    Additive,
}

impl Link {
    /// Scales or shifts the expected amounts until they add up to the observed ones.
    pub fn match_sum(self, expected: &mut [Amount], observed: &[Amount]) {
        let correction = self.correction(expected.iter().sum::<Amount>().weight, observed.iter().sum());
        expected.iter_mut().for_each(|amount| amount.weight = self.corrected(*amount, correction));
    }

    /// The factor, or the shift per pair, that takes the weight they `have` to the amount they `want`.
    #[inline]
    pub fn correction(self, have: f32, want: Amount) -> f32 {
        match self {
            Self::Proportional => want.weight / have.max(f32::MIN_POSITIVE),
            Self::Additive => (want.weight - have) / want.pairs.max(1.0),
        }
    }

    #[inline]
    pub fn corrected(self, amount: Amount, correction: f32) -> f32 {
        match self {
            Self::Proportional => amount.weight * correction,
            Self::Additive => amount.weight + correction * amount.pairs,
        }
    }

    #[inline]
    pub fn residual(self, observed: Amount, expected: f32) -> f32 {
        let variance = if self == Self::Proportional { expected } else { observed.pairs };
        (observed.weight - expected) / (variance + CONTINUITY).sqrt()
    }

    /// A pooled column, carried over to a cell with these `pairs` and corrected by each row's tilt.
    pub fn expect(self, pooled: Column, pairs: &[f32], contrast: f32, tilts: &[f32], out: &mut [f32]) {
        let rows = out.iter_mut().zip(tilts).zip(pooled.0);
        match self {
            Self::Proportional => rows.for_each(|((out, tilt), usual)| *out = usual * tilt),
            Self::Additive => {
                for (((out, tilt), &weight), (&usual_pairs, pairs)) in rows.zip(pooled.1.iter().zip(pairs)) {
                    *out = (contrast * Amount { weight, pairs: usual_pairs }.per_pair() + tilt) * pairs;
                }
            }
        }
    }

    /// Each row's correction, in place of the weight that it has.
    pub fn corrections(self, mut have: Vec<f32>, (weights, pairs): Column) -> Vec<f32> {
        let rows = have.iter_mut().zip(weights);
        let replace = |link: Self, (have, &weight): (&mut f32, &f32), pairs| {
            *have = link.correction(*have, Amount { weight, pairs })
        };
        match self {
            Self::Proportional => rows.for_each(|row| replace(Self::Proportional, row, 0.0)),
            Self::Additive => rows.zip(pairs).for_each(|(row, &pairs)| replace(Self::Additive, row, pairs)),
        }
        have
    }

    /// Corrects a column of expected weights, and replaces them by the residuals of the observed ones.
    pub fn to_residuals(self, (weights, pairs): Column, corrections: &[f32], expected: &mut [f32]) {
        let rows = expected.iter_mut().zip(corrections).zip(weights);
        let replace =
            |link: Self, ((expected, &correction), &weight): ((&mut f32, &f32), &f32), pairs: f32| {
                let corrected = link.corrected(Amount { weight: *expected, pairs }, correction);
                *expected = link.residual(Amount { weight, pairs }, corrected);
            };
        match self {
            Self::Proportional => rows.for_each(|row| replace(Self::Proportional, row, 0.0)),
            Self::Additive => rows.zip(pairs).for_each(|(row, &pairs)| replace(Self::Additive, row, pairs)),
        }
    }

    /// The pooled amount, as a first guess at the observed one.
    pub fn carry_over(self, pooled: Amount, observed: Amount, contrast: f32) -> Amount {
        match self {
            Self::Proportional => pooled,
            Self::Additive => Amount { weight: contrast * pooled.per_pair() * observed.pairs, ..observed },
        }
    }
}
