//! Finding the times that were fixed in advance.

use std::cmp::Ordering;

use blockshift_embedding::{PermutationDesign, Position, TimeIndex};
use blockshift_network::{Layout, natural_order};

use crate::DetectError;

/// The first position at or after each of the `times`, in order and without repeats.
pub(crate) fn positions(
    times: &[String],
    layout: &Layout,
    design: &PermutationDesign,
) -> Result<Vec<Position>, DetectError> {
    let position = |time: &String| {
        let inside = |at: &Position| (design.whole().start + 1..design.whole().end).contains(at);
        find(time, layout).map(|index| design.position_of(index)).filter(inside).ok_or_else(|| {
            DetectError::NoSuchTime {
                time: time.clone(),
                range: [1, layout.times.len() - 1].map(|at| layout.times[at].label.clone()),
            }
        })
    };
    let mut positions = times.iter().map(position).collect::<Result<Vec<_>, _>>()?;
    positions.sort_unstable();
    positions.dedup();
    Ok(positions)
}

/// A time is one of the labels, or a number or ISO date that falls between two of them.
fn find(time: &str, layout: &Layout) -> Option<TimeIndex> {
    let labels = || layout.times.iter().map(|own| own.label.as_str());
    let number = |text: &str| text.parse::<f64>().ok();
    let is_date = |text: &str| {
        let mut parts = text.split(['-', ' ', 'T', ':']);
        parts.next().is_some_and(|year| year.len() == 4 && number(year).is_some())
            && parts.all(|part| {
                part.get(..2).is_some_and(|digits| number(digits).is_some())
                    && (part.len() == 2 || part.contains('.'))
            })
    };
    let compare = |label: &str| match number(label).zip(number(time)) {
        Some((label, time)) => label.partial_cmp(&time),
        None => (is_date(label) && is_date(time))
            .then(|| natural_order(&label.replace('T', " "), &time.replace('T', " "))),
    };
    let between = || labels().map(compare).collect::<Option<Vec<_>>>()?.into_iter().position(Ordering::is_ge);
    labels().position(|label| label == time).or_else(between).map(TimeIndex)
}
