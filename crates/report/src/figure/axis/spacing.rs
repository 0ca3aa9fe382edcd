//! Where the times of a series lie on an axis.

/// Months differ in length by this much, and still count as even steps.
const EVEN: f64 = 1.15;
/// Times are on a regular grid if this share of their steps is the least one.
const REGULAR_SHARE: f64 = 0.75;

#[derive(Debug, Clone)]
pub struct Spacing {
    positions: Vec<f64>,
    /// Whether the labels are numbers, so that ticks can be round ones.
    pub are_numbers: bool,
    pub least_step: f64,
    /// On a regular grid, a longer step skips times without data.
    is_regular: bool,
}

impl Spacing {
    /// None where even steps, each with its label, are the truth.
    pub fn new(labels: &[String], positions: Vec<f64>) -> Option<Self> {
        let numbers: Option<Vec<f64>> = labels.iter().map(|label| label.parse().ok()).collect();
        // Stamps such as 20240131 look like numbers, but do not keep step with their positions.
        let numbers = numbers.filter(|numbers| are_proportional(numbers, &positions));
        let (are_numbers, positions) = (numbers.is_some(), numbers.unwrap_or(positions));
        let mut steps: Vec<f64> = steps(&positions).filter(|&step| step > 0.0).collect();
        steps.sort_by(f64::total_cmp);
        let least_step = *steps.first()?;
        let even = steps.partition_point(|&step| step <= EVEN * least_step);
        let is_regular = even as f64 >= REGULAR_SHARE * steps.len() as f64;
        (are_numbers || even + 1 < positions.len()).then_some(Self {
            positions,
            are_numbers,
            least_step,

            is_regular,
        })
    }

    /// A place between two times that a gap parts lies just before the later.
    pub fn position(&self, place: f64) -> f64 {
        let next = (place.ceil().max(0.0) as usize).min(self.positions.len() - 1);
        let step = match next {
            _ if next == 0 || place > next as f64 || self.has_gap(next as f64 - 1.0, place) => {
                self.least_step
            }
            _ => self.positions[next] - self.positions[next - 1],
        };
        self.positions[next] + (place - next as f64) * step
    }

    pub fn has_gap(&self, from: f64, to: f64) -> bool {
        let between = self.positions.get(from.ceil() as usize..=to.ceil() as usize).unwrap_or_default();
        self.is_regular && steps(between).any(|step| step > EVEN * self.least_step)
    }
}

fn steps(positions: &[f64]) -> impl Iterator<Item = f64> {
    positions.windows(2).map(|pair| pair[1] - pair[0])
}

fn are_proportional(numbers: &[f64], positions: &[f64]) -> bool {
    let moves = steps(numbers).zip(steps(positions)).filter(|&steps| steps != (0.0, 0.0));
    let ratios: Vec<f64> = moves.map(|(number, position)| number / position).collect();
    ratios.iter().all(|ratio| *ratio > 0.0 && (ratio / ratios[0] - 1.0).abs() < EVEN - 1.0)
}
