//! Plain loops on the widest vectors that the processor has.

/// Runs some work that is compiled once for each width of vector. Only what is inlined into it gains, so the
/// closure should be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
