//! Testing a segment at every scale.
//!
//! A long segment is tested in pooled cells, which hide a change that lasts for only one or two of them. So it
//! is also cut into windows, and the window that stands out most is tested by itself. The choice rests on the
//! windows' sums, which no permutation within a window alters, so one test per scale is all that is paid for.

use std::ops::Range;

use blockshift_embedding::Frame;
use blockshift_resample::{Run, TestOptions};

use crate::DetectError;
use crate::gauge::Gauge;
use crate::trial::{Examiner, Trial};

/// The share of the level that the closer looks have together.
const CLOSER_SHARE: f64 = 0.2;
/// A frame sees changes from three cells up to half of them, so scales may be this far apart.
const SCALE_RATIO: usize = 8;
/// The shortest window that can give a small p-value.
const LEAST_WINDOW: usize = 40;
/// Cells of fewer atoms hide nothing that a window could prove.
const LEAST_HIDING_WIDTH: usize = 3;

/// A segment's tests.
pub(crate) struct Survey<R> {
    /// The test of the whole segment.
    pub overall: Trial<R>,
    /// A window's test, if it has the stronger evidence.
    closer: Option<Trial<R>>,
    /// Is there a change at any scale?
    pub p_value: f64,
}

impl<R> Survey<R> {
    /// The test that the p-value comes from.
    pub fn decisive(&self) -> &Trial<R> {
        self.closer.as_ref().unwrap_or(&self.overall)
    }
}

impl<G: Gauge> Examiner<'_, G> {
    /// Tests a segment for any change, as the options ask. None if it is too short to split.
    pub fn survey(
        &self,
        atoms: Range<usize>,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Survey<G::Reading>>, DetectError> {
        let Some(overall) = self.search(atoms.clone(), test, run)? else { return Ok(None) };
        let lengths = self.window_lengths(&overall.frame);
        let share = CLOSER_SHARE / lengths.len() as f64;
        if lengths.is_empty() || test.least_p_value() > share * test.level {
            return Ok(Some(Survey { p_value: overall.verdict.p_value, overall, closer: None }));
        }
        let mut survey = Survey {
            p_value: (overall.verdict.p_value / (1.0 - CLOSER_SHARE)).min(1.0),
            overall,
            closer: None,
        };
        for length in lengths {
            if survey.p_value <= test.level {
                break;
            }
            let Some(window) =
                self.gauge.most_unusual(&Frame::in_windows(self.timeline, atoms.clone(), length)?)
            else {
                continue;
            };
            let trial = self.search(window, test, run)?;
            if let Some(trial) = trial.filter(|trial| trial.verdict.p_value / share < survey.p_value) {
                (survey.p_value, survey.closer) = (trial.verdict.p_value / share, Some(trial));
            }
        }
        Ok(Some(survey))
    }

    /// Lengths from an eighth of the segment down to one that needs little or no pooling.
    fn window_lengths(&self, frame: &Frame) -> Vec<usize> {
        let least = LEAST_WINDOW.max(4 * self.options.period.unwrap_or(1));
        let hides = G::SEES_EPISODES
            && frame.serial
            && frame.width >= LEAST_HIDING_WIDTH
            && self.options.window.is_none();
        let shorter = |&length: &usize| (length > 3 * least).then(|| (length / SCALE_RATIO).max(least));
        std::iter::successors(Some(frame.atoms.len()).filter(|_| hides), shorter).skip(1).collect()
    }
}
