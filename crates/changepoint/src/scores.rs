//! The whole series' test in parts, so that machines can share its permutations. The scan's closer looks at
//! a long series are no part of it.

use std::ops::Range;

use blockshift_embedding::{Embedder, Timeline};
use blockshift_network::Series;
use blockshift_resample::{OptionError, Run, Statistic, Table, Test};
use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::trial::{Examiner, Setup};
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
    /// The observed arrangement's row, by which parts of different tests are told apart.
    observed: Table,
    permutations: Range<usize>,
    rows: Vec<f64>,
}

/// The parts do not make one test.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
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
        let (mut table, mut next) = (first.observed.clone(), 0);
        for part in &parts {
            match part.permutations.start {
                _ if (part.seed, &part.observed) != (first.seed, &first.observed) => {
                    return Err(JoinError::Unrelated);
                }
                start if start > next => return Err(JoinError::Missing(next)),
                start if start < next => return Err(JoinError::Repeated(start)),
                _ => table.extend(&part.rows),
            }
            next = part.permutations.end;
        }
        Ok(table.verdict().p_value)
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
        self.check(series)?;
        if let Err(error @ OptionError::TooManyPermutations(_)) =
            self.clone().permutations(permutations.end).test.check()
        {
            return Err(error.into());
        }
        let timeline = Timeline::new(series.layout(), self.period);
        let embedder = Embedder::new(series, &timeline, self.k, run);
        match self.spectral(&embedder, run) {
            Some(gauge) => self.score_with(&gauge, &embedder, permutations, run),
            None => self.score_with(&self.scan(&embedder), &embedder, permutations, run),
        }
    }

    fn score_with(
        &self,
        gauge: &impl Gauge,
        embedder: &Embedder,
        permutations: Range<usize>,
        run: &Run,
    ) -> Result<Scores, DetectError> {
        let examiner = Examiner { gauge, timeline: embedder.timeline(), options: self };
        let (frame, classes) = examiner.plan(embedder.timeline().whole())?;
        let Setup { reading, observed, null, run, .. } =
            examiner.set_up(&frame, &classes, run).ok_or_else(|| self.too_short(embedder.series()))?;
        let test = Test { statistic: &reading, observed: &observed, null: &*null };
        let mut observed = Table::new(reading.weights());
        observed.extend(&test.replicate(0..1, permutations.end, &run)?);
        let rows = test.replicate(
            permutations.start.saturating_add(1)..permutations.end + 1,
            permutations.end,
            &run,
        )?;
        Ok(Scores { seed: run.seed.0, observed, permutations, rows })
    }
}
