//! How long a run will still take.

use std::collections::HashMap;
use std::time::Duration;

use blockshift::resample::Progress;

/// A stage's speed is trusted once it has been watched for so long.
const LEAST_WATCH: Duration = Duration::from_secs(1);
/// A stage has ended early if it is silent for this many of its longest silences.
const SILENCES: u32 = 3;
const HOUR: Duration = Duration::from_secs(3600);

/// Extrapolates from reports of progress. Stages may repeat, lie within each other, and end early.
#[derive(Debug, Default)]
pub struct Forecast {
    stages: HashMap<String, Pace>,
}

/// The stage that has the most time left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outlook<'a> {
    /// Its name.
    pub stage: &'a str,
    /// Its time left, if it runs to the end.
    pub left: Duration,
}

/// The first and the furthest report of a stage, each as its time and its steps done.
#[derive(Debug)]
struct Pace {
    first: (Duration, u64),
    furthest: (Duration, u64),
    total: u64,
    longest_silence: Duration,
}

impl Pace {
    fn new(now: Duration, Progress { done, total, .. }: Progress<'_>) -> Self {
        Self { first: (now, done), furthest: (now, done), total, longest_silence: Duration::ZERO }
    }

    fn left(&self, now: Duration) -> Option<Duration> {
        let (watched, steps) = (self.furthest.0 - self.first.0, self.furthest.1 - self.first.1);
        let is_live = now - self.furthest.0 <= SILENCES * self.longest_silence.max(LEAST_WATCH);
        let to_go = self.total.checked_sub(self.furthest.1).filter(|&steps| steps > 0)?;
        let seconds = watched.as_secs_f64() * to_go as f64 / steps as f64;
        Duration::try_from_secs_f64(seconds).ok().filter(|_| is_live && watched >= LEAST_WATCH)
    }
}

impl Forecast {
    /// Takes in a report that came so long after the start. Times must not go back.
    pub fn update(&mut self, now: Duration, progress: Progress<'_>) -> Option<Outlook<'_>> {
        match self.stages.get_mut(progress.stage) {
            Some(pace) if pace.total == progress.total && progress.done > pace.furthest.1 => {
                pace.longest_silence = pace.longest_silence.max(now - pace.furthest.0);
                pace.furthest = (now, progress.done);
            }
            // Threads report out of order, so only a return to the beginning is a new start.
            Some(pace) if pace.total == progress.total && progress.done > pace.first.1 => {}
            Some(pace) if pace.total == progress.total && pace.first.1 == pace.furthest.1 => {}
            _ => drop(self.stages.insert(progress.stage.to_owned(), Pace::new(now, progress))),
        }
        let outlooks =
            self.stages.iter().filter_map(|(stage, pace)| Some(Outlook { stage, left: pace.left(now)? }));
        outlooks.max_by_key(|outlook| outlook.left)
    }
}

impl Outlook<'_> {
    /// "up to 3 min left for permuting".
    pub fn describe(&self) -> String {
        let time = match self.left.as_secs_f64() {
            seconds @ ..90.0 => format!("{} s", seconds.ceil()),
            seconds @ ..5400.0 => format!("{:.0} min", seconds / 60.0),
            seconds @ ..172_800.0 => format!("{:.0} hours", seconds / 3600.0),
            seconds => format!("{:.0} days", seconds / 86_400.0),
        };
        format!("up to {time} left for {}", self.stage)
    }

    /// For an hour or more, what would be quicker: first the job's own `shortcut`, if it has one.
    pub fn warning(&self, shortcut: Option<&str>) -> Option<String> {
        let fewer = self.stage.contains("permut").then_some("lower `permutations`");
        let ways: Vec<&str> = shortcut.into_iter().chain(fewer).chain(["widen `bin`"]).collect();
        (self.left >= HOUR).then(|| {
            format!(
                "this is a long run, with {}\nhint: for a quicker one, {}, or keep fewer nodes with `top`",
                self.describe(),
                ways.join(", ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds left after each report of seconds, stage, done and total.
    fn forecasts(reports: &[(u64, &str, u64, u64)]) -> Vec<Option<u64>> {
        let mut forecast = Forecast::default();
        let left = |&(now, stage, done, total): &(u64, &str, u64, u64)| {
            forecast
                .update(Duration::from_secs(now), Progress { stage, done, total })
                .map(|outlook| outlook.left.as_secs())
        };
        reports.iter().map(left).collect()
    }

    #[test]
    fn a_stage_is_timed_from_its_own_start_each_time_that_it_runs() {
        let reports =
            [(50, "a", 0, 100), (52, "a", 10, 100), (53, "a", 9, 100), (60, "a", 0, 100), (61, "a", 50, 100)];
        assert_eq!(forecasts(&reports), [None, Some(18), Some(18), None, Some(1)]);
    }

    #[test]
    fn an_outer_stage_counts_until_it_falls_silent() {
        let reports =
            [(0, "out", 0, 9), (10, "out", 1, 9), (11, "in", 0, 4), (13, "in", 2, 4), (50, "in", 3, 4)];
        assert_eq!(forecasts(&reports), [None, Some(80), Some(80), Some(80), Some(13)]);
    }

    #[test]
    fn only_a_run_of_hours_gets_a_warning() {
        let outlook = |seconds| Outlook { stage: "permuting", left: Duration::from_secs(seconds) };
        assert_eq!(outlook(3000).warning(None), None);
        let warning = outlook(18_000).warning(Some("use `method=scan`")).unwrap();
        assert!(
            warning.contains("up to 5 hours") && warning.contains("use `method=scan`, lower `permutations`")
        );
    }
}
