//! How amounts are predicted from coarser ones, and what is left of them.

use crate::table::{Amount, Column, Table};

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

    /// The mean squared residual, in one of `cells` cells, of a node that has another community's shares.
    pub fn distance_between_rows(self, blocks: &Table, sizes: &[usize], cells: usize) -> f64 {
        let typical = |(row, &size): (&[Amount], &usize)| -> Vec<Amount> {
            let count = (size * cells) as f32;
            row.iter()
                .map(|amount| Amount { weight: amount.weight / count, pairs: amount.pairs / count })
                .collect()
        };
        let rows: Vec<Vec<Amount>> = blocks.rows().zip(sizes).map(typical).collect();
        let (mut sum, mut moves) = (0.0, 0.0);
        for (from, to) in (0..rows.len())
            .flat_map(|from| (0..rows.len()).map(move |to| (from, to)))
            .filter(|(from, to)| from != to)
        {
            let mut other: Vec<Amount> = rows[to]
                .iter()
                .zip(&rows[from])
                .map(|(&other, &own)| self.carry_over(other, own, 1.0))
                .collect();
            self.match_sum(&mut other, &rows[from]);
            // Residuals are taken against the mean of before and after, and so are half the move.
            let half =
                |(&own, other): (&Amount, Amount)| self.residual(own, own.weight.midpoint(other.weight));
            let squares: f32 = rows[from].iter().zip(other).map(half).map(|half| 4.0 * half * half).sum();
            sum += (sizes[from] * sizes[to]) as f64 * f64::from(squares);
            moves += (sizes[from] * sizes[to]) as f64;
        }
        sum / f64::max(moves, 1.0)
    }

    /// The pooled amount, as a first guess at the observed one.
    pub fn carry_over(self, pooled: Amount, observed: Amount, contrast: f32) -> Amount {
        match self {
            Self::Proportional => pooled,
            Self::Additive => Amount { weight: contrast * pooled.per_pair() * observed.pairs, ..observed },
        }
    }
}
