//! The whole series' test in parts, so that machines can share its permutations.

use std::ops::Range;

use blockshift_network::Series;
use blockshift_resample::{Distribution, Randomisation, Run};
use serde::{Deserialize, Serialize};

use crate::detect::whole_test;
use crate::{DetectError, Detector};

/// The scores of a range of one test's permutations.
///
/// ```
/// use blockshift_changepoint::{Detector, Method, Scores};
/// use blockshift_resample::Run;
/// use blockshift_sbm::simulate::Simulation;
///
/// let run = Run::seeded(1);
/// let (series, _) = Simulation { nodes: 40, k: 2, snapshots: 8, ..Default::default() }.draw(&run)?;
/// let mut detector = Detector::default().method(Method::Lrt).permutations(99);
/// detector.test.no_early_stop = true;
///
/// let parts = vec![detector.score(&series, 60..99, &run)?, detector.score(&series, 0..60, &run)?];
/// assert_eq!(Scores::p_value(parts)?, detector.detect(&series, &run)?.p_value);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    seed: u64,
    /// The observed row, by which parts of different tests are told apart.
    observed: Distribution,
    /// The share of the level that the permutations get, and the p-value of the test for jumps, which has the rest.
    share: f64,
    jump: f64,
    permutations: Range<usize>,
    rows: Vec<f64>,
}

/// The parts do not make one test.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// There is a gap.
    #[error("permutation {0} is in no part\nhint: give ranges that start at 0 and leave no gap")]
    Missing(usize),
    /// Two ranges overlap.
    #[error("permutation {0} is in two parts\nhint: give ranges that do not overlap")]
    Repeated(usize),
    /// They were scored on different data, with different options or seeds, or in different arithmetic.
    #[error(
        "the parts come from different tests\n\
         hint: give each the same input, options and seed, on the same kind of processor"
    )]
    Unrelated,
}

impl Scores {
    /// The p-value from parts in any order, whose ranges together make `0..N`. It is the one that
    /// [`Detector::detect`] gives with N permutations and no early stop.
    pub fn p_value(mut parts: Vec<Self>) -> Result<f64, JoinError> {
        parts.retain(|part| !part.permutations.is_empty());
        parts.sort_by_key(|part| part.permutations.start);
        let first = parts.first().ok_or(JoinError::Missing(0))?;
        let (mut distribution, mut next) = (first.observed.clone(), 0);
        for part in &parts {
            match part.permutations.start {
                _ if (part.seed, &part.observed) != (first.seed, &first.observed) => {
                    return Err(JoinError::Unrelated);
                }
                start if start > next => return Err(JoinError::Missing(next)),
                start if start < next => return Err(JoinError::Repeated(start)),
                _ => distribution.extend(&part.rows),
            }
            next = part.permutations.end;
        }
        Ok((distribution.p_value() / first.share).min(first.jump.max(1.0 / (next + 1) as f64)))
    }
}

impl Detector {
    /// Scores some permutations of the test for any change at all. They count from 0, and each depends on
    /// the seed and its number alone. The range takes the place of the detector's own count.
    pub fn score(
        &self,
        series: &Series,
        permutations: Range<usize>,
        run: &Run,
    ) -> Result<Scores, DetectError> {
        self.clone().permutations(permutations.end.max(self.test.permutations)).test.check()?;
        if !self.at.is_empty() {
            return Err(DetectError::Conflict("`at`", "sharing the permutations"));
        }
        if self.as_published {
            return Err(DetectError::Conflict("`as_published`", "sharing the permutations"));
        }
        let model = self.fit(series)?;
        let (statistic, jumps) = (self.statistic(&model), self.jumps(&model)?);
        let problem = self.problem(&*statistic, &model, &jumps);
        let (test, jump) = (whole_test(problem, &model)?, (jumps.test.search(0.0).0 / jumps.share).min(1.0));
        let (joint, run) = (test.joint(), test.seeded(run));
        let mut observed = Distribution::new(joint.weights());
        observed.extend(&joint.draw(0..1, permutations.end, &run)?);
        let rows =
            joint.draw(permutations.start.saturating_add(1)..permutations.end + 1, permutations.end, &run)?;
        Ok(Scores { seed: run.seed.0, observed, share: problem.share, jump, permutations, rows })
    }
}
