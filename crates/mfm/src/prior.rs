//! The prior of a partition: one factor for its number of blocks, and one for each block's size.

use statrs::function::factorial::ln_factorial;

use crate::{Chance, MOST_BLOCKS, Prior};

/// The terms of V_n(t) fall faster than 1 / (k − t)!, so later ones are below rounding.
const TERMS: u64 = 30;

impl Prior {
    /// The log of the factor for this many blocks among this many nodes.
    pub(crate) fn of_block_count(self, nodes: usize, blocks: usize) -> f64 {
        match self {
            Self::Mfm => ln_v(nodes as u64, blocks as u64),
            Self::Crp => -ln_factorial(nodes as u64),
        }
    }

    /// The factor for a block of this size is the factorial of this number.
    #[inline]
    pub(crate) fn factorial_for(self, size: u64) -> u64 {
        match self {
            Self::Mfm => size,
            Self::Crp => size.saturating_sub(1),
        }
    }
}

/// The posterior of the number of mixture components, empty ones included, from that of the blocks in use.
pub(crate) fn components(nodes: usize, blocks: &[Chance]) -> Vec<Chance> {
    /// Smaller chances are not worth a row.
    const NEGLIGIBLE: f64 = 1e-4;
    let mut chances = vec![0.0; MOST_BLOCKS + TERMS as usize];
    for &Chance { count, probability } in blocks {
        let whole = ln_v(nodes as u64, count as u64);
        for (k, term) in ln_terms(nodes as u64, count as u64) {
            chances[k as usize] += probability * (term - whole).exp();
        }
    }
    let all = chances.into_iter().enumerate().map(|(count, probability)| Chance { count, probability });
    all.filter(|chance| chance.probability >= NEGLIGIBLE).collect()
}

/// Miller and Harrison's V_n(t), for γ = 1 and a Poisson(1) number of components that is not zero.
fn ln_v(nodes: u64, blocks: u64) -> f64 {
    let largest = ln_terms(nodes, blocks).map(|(_, term)| term).fold(f64::NEG_INFINITY, f64::max);
    largest + ln_terms(nodes, blocks).map(|(_, term)| (term - largest).exp()).sum::<f64>().ln()
}

fn ln_terms(nodes: u64, blocks: u64) -> impl Iterator<Item = (u64, f64)> {
    (blocks.max(1)..blocks + TERMS).map(move |k| {
        let rising = ln_factorial(k + nodes - 1) - ln_factorial(k - 1);
        (k, -1f64.exp_m1().ln() - ln_factorial(k - blocks) - rising)
    })
}
