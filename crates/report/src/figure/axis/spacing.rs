//! Where the times of a series lie on an axis.

use blockshift::network::binning::Bin;

use super::Clock;

/// Months differ in length by this much, and still count as even steps.
const EVEN: f64 = 1.15;
/// Times are on a regular grid if this share of their steps is the least one.
const REGULAR_SHARE: f64 = 0.75;

/// The times of an axis, in order.
#[derive(Debug, Clone, Default)]
pub struct Times {
    /// The user's own spelling.
    pub labels: Vec<String>,
    /// Their true distances.
    pub positions: Vec<f64>,
    /// What each is on a clock, unless they are mere names.
    pub moments: Option<(Clock, Vec<f64>)>,
    /// Whether they are bins, so that a longer step skips empty ones.
    pub are_bins: bool,
}

/// Times at their true distances, but for gaps in a regular grid, which are cut to one empty step.
#[derive(Debug, Clone)]
pub struct Spacing {
    /// In least steps.
    positions: Vec<f64>,
    /// The times that follow a gap.
    pub gaps: Vec<usize>,
    moments: Option<(Clock, Vec<f64>)>,
}

impl Spacing {
    /// None for a single time.
    pub fn new(Times { positions, moments, are_bins, .. }: Times) -> Option<Self> {
        let least = least_step(&positions)?;
        let lengths = Vec::from_iter(steps(&positions).map(|step| step / least));
        let is_long = |length: f64| length > EVEN;
        let (long, all) =
            (lengths.iter().filter(|&&own| is_long(own)), lengths.iter().filter(|&&own| own > 0.0));
        let is_regular = are_bins || long.count() as f64 <= (1.0 - REGULAR_SHARE) * all.count() as f64;
        let mut spacing = Self { positions: vec![0.0], gaps: Vec::new(), moments };
        for (before, length) in lengths.into_iter().enumerate() {
            let is_gap = is_regular && is_long(length);
            spacing.gaps.extend(is_gap.then_some(before + 1));
            spacing.positions.push(spacing.positions[before] + if is_gap { 2.0 } else { length });
        }
        Some(spacing)
    }

    /// A place between two times that a gap parts lies just before the later.
    pub fn position(&self, place: f64) -> f64 {
        let next = (place.ceil().max(0.0) as usize).min(self.positions.len() - 1);
        let is_between = next > 0 && place <= next as f64 && self.gaps.binary_search(&next).is_err();
        let step = if is_between { self.positions[next] - self.positions[next - 1] } else { 1.0 };
        self.positions[next] + (place - next as f64) * step
    }

    /// The places and labels of round moments that lie at least so many steps `apart`. One that falls into a gap gives
    /// way to the time after it. None if the times are mere names.
    pub fn ticks(&self, apart: f64) -> Option<Vec<(f64, String)>> {
        let (clock, moments) = self.moments.as_ref()?;
        let least = least_step(moments)?;
        let step = clock.step(least * apart.max(EVEN.recip()));
        let after = |moment: f64| step.start(step.position(moment) + step.step());
        let (mut ticks, mut round) = (Vec::new(), step.start(step.position(moments[0])));
        if round < moments[0] {
            round = after(moments[0]);
        }
        loop {
            let next = moments.partition_point(|&moment| moment < round);
            let Some(&moment) = moments.get(next) else { break };
            if moment == round || self.gaps.binary_search(&next).is_ok() {
                let exact = if *clock == Clock::Plain && moment > round {
                    Bin::round_number(least / 10.0)
                } else {
                    step
                };
                ticks.push((next as f64, clock.label(moment, exact)));
                round = moment;
            } else {
                let back = (moment - round) / (moment - moments[next - 1]);
                ticks.push((next as f64 - back, clock.label(round, step)));
            }
            // A step can be too small for a double to add.
            let Some(later) = Some(after(round)).filter(|&later| later > round) else { break };
            round = later;
        }
        Some(ticks)
    }
}

fn steps(positions: &[f64]) -> impl Iterator<Item = f64> {
    positions.windows(2).map(|pair| pair[1] - pair[0])
}

fn least_step(positions: &[f64]) -> Option<f64> {
    steps(positions).filter(|&step| step > 0.0).reduce(f64::min)
}

/// Stamps such as 20240131 look like numbers, but do not keep step with their positions.
pub fn are_proportional(numbers: &[f64], positions: &[f64]) -> bool {
    let moves = steps(numbers).zip(steps(positions)).filter(|&steps| steps != (0.0, 0.0));
    let ratios: Vec<f64> = moves.map(|(number, position)| number / position).collect();
    ratios.iter().all(|ratio| *ratio > 0.0 && (ratio / ratios[0] - 1.0).abs() < EVEN - 1.0)
}
