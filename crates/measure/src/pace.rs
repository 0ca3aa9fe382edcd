//! How fast a series forgets its pattern of ties.

use std::ops::Range;

use blockshift_linalg::median;
use serde::{Deserialize, Serialize};

use crate::Variation;

/// How much of the pattern of ties turns over in how much time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pace {
    /// The share that is lost: one half, unless half the stretch is too short for that.
    pub turnover: f64,
    /// The time that this takes, on the series' own axis.
    pub time: f64,
    /// The same in median gaps between times.
    pub steps: f64,
}

impl Variation {
    /// How the likeness of snapshots falls with the time between them, within some time indices. It is measured from
    /// that of neighbours, so that noise cancels. None if the stretch is short, or the likeness does not fall.
    pub fn pace(&self, times: Range<usize>) -> Option<Pace> {
        let inside = self.bins_within(&times);
        let within = |bins: &Vec<usize>| bins.iter().copied().filter(|bin| inside.contains(bin)).collect();
        let (runs, times): (Vec<Vec<usize>>, _) =
            (self.strata.iter().map(within).collect(), self.segment.times());
        let at_lag = |lag: usize| {
            let pairs = runs.iter().flat_map(|run| run.iter().zip(run.iter().skip(lag)));
            let (mut likeness, mut time, count) = (0.0, 0.0, pairs.clone().count() as f64);
            for (&s, &t) in pairs {
                likeness += self.similarity.pattern(s, t) / count;
                time += (times[t] - times[s]) / count;
            }
            (likeness, time)
        };
        let (fresh, step) = Some(at_lag(1)).filter(|first| first.0 > 0.0)?;
        let gap =
            median(self.series.layout().times.windows(2).map(|pair| pair[1].position - pair[0].position));
        let pace = |turnover: f64, time: f64| Pace { turnover, time, steps: time / gap };
        let mut last = pace(0.0, 0.0);
        for (likeness, time) in (2..=runs.iter().map(Vec::len).max()? / 2).map(at_lag) {
            let next = pace(1.0 - likeness / fresh, time - step);
            if next.turnover >= 0.5 {
                let part = (0.5 - last.turnover) / (next.turnover - last.turnover);
                return Some(pace(0.5, last.time + part * (next.time - last.time)));
            }
            last = next;
        }
        (last.turnover > 0.0 && last.time > 0.0).then_some(last)
    }
}
