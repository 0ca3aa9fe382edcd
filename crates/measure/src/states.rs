//! Which segments of a series are alike.

/// A return undoes at least this share of the way that the series had gone.
const UNDONE: f64 = 2.0 / 3.0;

/// For each of so many `segments`, the earlier one that it is a return to, given their squared distances.
///
/// The segment between them must be far from both, so a series that only moves on never returns.
pub fn returns(
    segments: usize,
    squared_distance: impl Fn(usize, usize) -> Option<f64>,
) -> Vec<Option<usize>> {
    let nearest = |now: usize| {
        let last = now.checked_sub(1)?;
        let returned = |past: usize| {
            let away = squared_distance(last, now)?.min(squared_distance(past, last)?);
            let left = squared_distance(past, now)?;
            (away > 0.0 && left < (1.0 - UNDONE) * away).then_some((past, left))
        };
        (0..last).filter_map(returned).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(past, _)| past)
    };
    (0..segments).map(nearest).collect()
}

/// Numbers the states in order of appearance. A segment that [`returns`] to another shares its state.
pub fn states(returns: &[Option<usize>]) -> Vec<usize> {
    let mut states: Vec<usize> = Vec::new();
    for past in returns {
        states.push(past.map_or_else(|| states.iter().max().map_or(0, |last| last + 1), |past| states[past]));
    }
    states
}
