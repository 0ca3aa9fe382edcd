//! Coordinate ascent along a chain of subspaces, each pulled towards its two neighbours.

use std::ops::Range;

use rayon::prelude::*;

use crate::subspace::{Pull, Subspace};

/// The authors' limit.
pub(crate) const MOST_ROUNDS: usize = 50;

/// The stretches that are smoothed apart from each other: the whole series, or a window around each place.
pub(crate) fn spans(length: usize, window: Option<usize>) -> Vec<Span> {
    match window.map(|window| window / 2).filter(|&reach| reach + 1 < length) {
        None => vec![Span { covers: 0..length, keeps: 0..length }],
        Some(reach) => {
            let around = |t: usize| Span {
                covers: t.saturating_sub(reach)..length.min(t + reach + 1),
                keeps: t.min(reach)..t.min(reach) + 1,
            };
            (0..length).map(around).collect()
        }
    }
}

/// A stretch that is smoothed by itself.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    /// Its places in the series.
    pub covers: Range<usize>,
    /// The places, counted from its own start, whose result is used.
    pub keeps: Range<usize>,
}

/// Updates the even places and then the odd ones, and returns the root mean square movement.
///
/// Places of one parity do not touch, so they can be updated at once and the objective still never worsens.
/// `links[t]` is the pull between places `t` and `t + 1`; a thread takes at least `grain` places. Each
/// step is lengthened by the share `overshoot`.
pub(crate) fn round(
    chain: &mut [Subspace],
    links: &[f32],
    grain: usize,
    overshoot: f32,
    update: impl Fn(usize, &Subspace, &[Pull]) -> Subspace + Sync,
) -> f64 {
    let mut squares = 0.0;
    for parity in 0..2 {
        let improve = |t: usize| {
            let neighbours = [t.checked_sub(1), Some(t + 1).filter(|&next| next < chain.len())];
            let pull = |other: usize| Pull { towards: &chain[other], strength: links[t.min(other)] };
            let pulls: Vec<Pull> = neighbours.into_iter().flatten().map(pull).collect();
            let next = update(t, &chain[t], &pulls);
            (t, next.distance(&chain[t]), next.overshot(&chain[t], overshoot))
        };
        let places = (parity..chain.len()).into_par_iter().step_by(2).with_min_len(grain);
        for (t, movement, next) in places.map(improve).collect::<Vec<_>>() {
            squares += movement * movement;
            chain[t] = next;
        }
    }
    (squares / chain.len().max(1) as f64).sqrt()
}
