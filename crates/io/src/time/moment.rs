//! A place on the time axis, at full precision.

use std::cmp::Ordering;

/// Above this, a double no longer holds a number to nine decimals.
const COARSE: f64 = 1e6;

/// A number, or an instant in seconds since 1970.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moment {
    /// Rounded down, so that a day's last nanosecond stays in that day.
    pub value: f64,
    /// What the rounding lost, which tells close moments apart.
    rest: f32,
    /// Seconds by which the local clock is ahead of UTC, where that is known.
    pub offset: Option<i32>,
}

impl Moment {
    pub fn new(value: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self { value: value + 0.0, ..Self::default() }
    }

    /// The sum of a large number and a small one.
    pub fn sum(large: f64, small: f64) -> Self {
        let rest = |value: f64| (large - value) + small;
        let value = large + small;
        let value = if rest(value) < 0.0 { value.next_down() } else { value };
        Self { rest: rest(value) as f32, ..Self::new(value) }
    }

    /// A plain number, with digits beyond those that a double holds.
    pub fn parse(text: &str) -> Option<Self> {
        let value = fast_float2::parse::<f64, _>(text).ok().filter(|value| value.is_finite())?;
        let exactly = || {
            let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
            let whole: u64 = whole.parse().ok()?;
            let fraction =
                if fraction.is_empty() { 0.0 } else { fast_float2::parse::<f64, _>(fraction).ok()? };
            let lost = (i128::from(whole) - whole as f64 as i128) as f64;
            (!text.contains(['e', 'E'])).then(|| Self::sum(whole as f64, lost + fraction))
        };
        (value > COARSE && (text.len() > f64::DIGITS as usize || value.fract() != 0.0))
            .then(exactly)
            .flatten()
            .or(Some(Self::new(value)))
    }

    /// The same reading of a clock that is so many seconds ahead of UTC.
    pub fn on_clock(self, offset: i32) -> Self {
        Self { offset: Some(offset), ..Self::sum(self.value - f64::from(offset), self.rest.into()) }
    }

    pub fn is_rounded(&self) -> bool {
        self.rest != 0.0
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.value.total_cmp(&other.value).then(self.rest.total_cmp(&other.rest))
    }
}
