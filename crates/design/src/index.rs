//! The two ways to count along a series, which differ once outliers are left out or subjects have several scans.

use std::ops::{Add, Range, Sub};

/// A place in a layout's list of times. Every reported index is one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeIndex(pub usize);

/// A place in the order of a [`PermutationDesign`](crate::PermutationDesign).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub usize);

impl Add<usize> for Position {
    type Output = Self;

    fn add(self, steps: usize) -> Self {
        Self(self.0 + steps)
    }
}

/// Stops at the first position.
impl Sub<usize> for Position {
    type Output = Self;

    fn sub(self, steps: usize) -> Self {
        Self(self.0.saturating_sub(steps))
    }
}

/// Consecutive positions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    /// The first.
    pub start: Position,
    /// One past the last.
    pub end: Position,
}

impl Span {
    /// From `start` up to `end`.
    pub fn new(start: Position, end: Position) -> Self {
        Self { start, end }
    }

    /// The number of positions.
    pub fn length(self) -> usize {
        self.range().len()
    }

    /// The positions, in order.
    pub fn positions(self) -> impl ExactSizeIterator<Item = Position> + Clone {
        self.range().map(Position)
    }

    /// The pieces that these increasing `cuts` leave.
    pub fn split(self, cuts: impl IntoIterator<Item = Position>) -> Vec<Self> {
        let edges: Vec<Position> = [self.start].into_iter().chain(cuts).chain([self.end]).collect();
        edges.windows(2).map(|pair| Self::new(pair[0], pair[1])).collect()
    }

    /// The part of it that lies within `reach` of `first..last`.
    #[must_use]
    pub fn near(self, first: Position, last: Position, reach: usize) -> Self {
        Self::new(self.start.max(first - reach), self.end.min(last + reach))
    }

    /// The positions that it has in common with another.
    #[must_use]
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    /// Whether a position is one of its own.
    pub fn holds(self, position: Position) -> bool {
        self.range().contains(&position.0)
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start.0..self.end.0
    }
}
