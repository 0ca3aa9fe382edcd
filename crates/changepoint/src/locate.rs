//! Placing a known number of changes, with no test.

use std::ops::Range;

use blockshift_embedding::{Class, Embedder, Frame, Timeline};
use blockshift_network::Series;
use blockshift_resample::Run;

use crate::gauge::{Gauge, Reading};
use crate::place::Profile;
use crate::published::Split;
use crate::trial::{Examiner, Lead};
use crate::{DetectError, Detector};

/// A segment's best split, after its strength. None if the segment is too short.
type Best = Option<(f64, Split)>;

impl Detector {
    /// The first snapshots of the new regimes, in order, if there are known to be `count` changes. Nothing is
    /// tested, so that many come back from any series that has room for them. The search is plain bisection.
    ///
    /// ```
    /// use blockshift_changepoint::{Detector, Method};
    /// use blockshift_resample::Run;
    /// use blockshift_sbm::simulate::Simulation;
    ///
    /// let run = Run::seeded(1);
    /// let (series, _) = Simulation::default().snapshots(16).moves(4, 40).moves(11, 40).draw(&run)?;
    /// for method in [Method::Scan, Method::Et, Method::Lrt, Method::Ncpd] {
    ///     assert_eq!(Detector::default().method(method).locate(&series, 2, &run)?, [4, 11]);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn locate(&self, series: &Series, count: usize, run: &Run) -> Result<Vec<usize>, DetectError> {
        self.check(series)?;
        let timeline = &Timeline::new(series.layout(), self.period);
        let embedder = Embedder::new(series, timeline, self.k, run);
        match self.spectral(&embedder, run) {
            Some(gauge) => Examiner { gauge: &gauge, timeline, options: self }.locate(count, run),
            None => Examiner { gauge: &self.scan(&embedder), timeline, options: self }.locate(count, run),
        }
    }
}

impl<G: Gauge> Examiner<'_, G> {
    fn locate(&self, count: usize, run: &Run) -> Result<Vec<usize>, DetectError> {
        let mut splits = bisect(self.timeline.whole(), count, |segment| {
            run.report("placing", 0, count as u64)?;
            self.best_split(segment, None)
        })?;
        splits.sort_by_key(|split| split.at);
        // A change that was placed while its segment held others is placed again between its neighbours.
        for index in 0..splits.len() {
            let start = index.checked_sub(1).map_or(0, |before| splits[before].at);
            let end = splits.get(index + 1).map_or(self.timeline.whole().end, |after| after.at);
            if (start, end) != (splits[index].start, splits[index].end)
                && let Some((_, split)) = self.best_split(start..end, Some(splits[index].at))?
            {
                splits[index] = split;
            }
        }
        Ok(splits.iter().map(|split| self.timeline.index(split.at)).collect())
    }

    /// Places the strongest split of a segment, or the one near an atom. With no permutations to judge them
    /// by, the lenses choose the split by their scores, and place it by how sharp a step each shows.
    fn best_split(&self, segment: Range<usize>, near: Option<usize>) -> Result<Best, DetectError> {
        let frame = Frame::new(self.timeline, segment.clone())?;
        let grid = self.grid(&frame);
        if grid.cuts.is_empty() {
            return Ok(None);
        }
        let classes = match near.and_then(|atom| grid.split_near(atom)) {
            Some(split) => Class::only(vec![split]),
            None => grid.splits(),
        };
        let reading = self.gauge.read(&frame, &classes);
        let scores = reading.observed();
        let leads = classes[0].comparisons.iter().enumerate().map(|(index, comparison)| Lead {
            comparison: comparison.clone(),
            surprises: scores.iter().map(|lens| lens[index].max(0.0)).collect(),
        });
        let Some(mut lead) = leads.max_by(|a, b| a.evidence().total_cmp(&b.evidence())) else {
            return Ok(None);
        };
        let strength = lead.evidence();
        if scores.len() > 1 {
            for (lens, weight) in lead.surprises.iter_mut().enumerate() {
                let projections = reading.projections(&frame, lens, &lead.comparison);
                *weight = Profile::new(&frame, &projections).sharpness(&grid.cuts);
            }
        }
        let at = self.place_in(&frame, &reading, &lead)?.atom;
        Ok(Some((strength, Split { start: segment.start, at, end: segment.end })))
    }
}

/// Takes the strongest of the segments' best splits, `count` times. The splits are in the order taken.
pub(crate) fn bisect<E>(
    whole: Range<usize>,
    count: usize,
    best: impl Fn(Range<usize>) -> Result<Best, E>,
) -> Result<Vec<Split>, E> {
    let (mut unseen, mut candidates, mut taken) = (vec![whole], Vec::new(), Vec::new());
    while taken.len() < count {
        for segment in unseen {
            candidates.extend(best(segment)?);
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, split)) = candidates.pop() else { break };
        unseen = vec![split.start..split.at, split.at..split.end];
        taken.push(split);
    }
    Ok(taken)
}
