//! Loops that write to places which they first have to look up.

/// Items looked up at a time.
const STAGE: usize = 8;

/// Applies what `look_up` makes of each item, in order. A few are looked up before any is applied: a write to an
/// unknown place can hold up the reads after it, and this runs twice as fast where the lookups miss the cache.
#[inline(always)]
pub fn staged<T, U: Copy + Default>(items: &[T], mut look_up: impl FnMut(&T) -> U, mut apply: impl FnMut(U)) {
    let mut found = [U::default(); STAGE];
    for items in items.chunks(STAGE) {
        found.iter_mut().zip(items).for_each(|(found, item)| *found = look_up(item));
        found[..items.len()].iter().for_each(|&found| apply(found));
    }
}
