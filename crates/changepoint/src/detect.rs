//! The whole search, and its result in the user's own times.

use blockshift_embedding::{Comparison, Embedder, Family, Frame, Timeline};
use blockshift_network::{Sampling, Series};
use blockshift_resample::Run;
use serde::Serialize;

use crate::calibrate::Calibration;
use crate::error::LEAST_CELLS;
use crate::gauge::{Gauge, Reading};
use crate::published::{Form, Settings};
use crate::scan::Scan;
use crate::search::Found;
use crate::spectral::Spectral;
use crate::trial::{Examiner, Trial};
use crate::{DetectError, Detector, Method, Shape};

/// A change.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChangePoint {
    /// The first snapshot of the new regime, counted from 0.
    pub index: usize,
    /// That snapshot's label.
    pub time: String,
    /// Of the search that found it, which allows for having looked everywhere.
    pub p_value: f64,
    /// A 95% interval for `index`, inclusive. For a gradual change it spans every cut made in the drift.
    pub interval: [usize; 2],
    /// Whether it was a jump.
    pub shape: Shape,
    /// The first atom of the new regime on the series' timeline.
    #[serde(skip)]
    pub atom: usize,
}

/// What a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Detection<C = ChangePoint> {
    /// Is there any change at all?
    pub p_value: f64,
    /// The changes, in order.
    pub change_points: Vec<C>,
    /// The label of every time.
    pub times: Vec<String>,
    /// The statistic at splits 1…T-1 of the whole series; for ET, LRT and NCPD, as published.
    pub curve: Vec<f64>,
    /// The score that was tested at those splits; 0 where no split was tried.
    pub scores: Vec<f64>,
    /// The score at which a split alone would make the test reject.
    pub threshold: f64,
    /// The number of communities in the pooled network, which the features were taken against.
    pub pooled_k: usize,
    /// The null of the whole series' test.
    pub calibration: Calibration,
    /// The rearrangements that it scored.
    pub resamples: usize,
}

impl Detection {
    /// The same result with its changes described further.
    pub fn with_change_points<C>(self, change_points: Vec<C>) -> Detection<C> {
        let Self { p_value, times, curve, scores, threshold, pooled_k, calibration, resamples, .. } = self;
        Detection {
            p_value,
            change_points,
            times,
            curve,
            scores,
            threshold,
            pooled_k,
            calibration,
            resamples,
        }
    }
}

impl Detector {
    /// Finds the changes in a series.
    pub fn detect(&self, series: &Series, run: &Run) -> Result<Detection, DetectError> {
        self.check(series)?;
        let timeline = Timeline::new(series.layout(), self.period);
        self.detect_embedded(&Embedder::new(series, &timeline, self.k, run), run)
    }

    /// Finds the changes in a series whose pooled model is already fitted. [`check`](Self::check) comes first.
    pub fn detect_embedded(&self, embedder: &Embedder, run: &Run) -> Result<Detection, DetectError> {
        let Some(gauge) = self.spectral(embedder, run) else {
            return self.detect_with(&self.scan(embedder), embedder, run);
        };
        let detection = self.detect_with(&gauge, embedder, run)?;
        let whole = Frame::new(embedder.timeline(), embedder.timeline().whole())?;
        Ok(Detection { curve: interpolate(&gauge.curve(&whole), detection.times.len()), ..detection })
    }

    /// Whether the scan finds any change at the scale of the whole series. It takes few permutations to say.
    pub fn scan_rejects(&self, embedder: &Embedder, run: &Run) -> Result<bool, DetectError> {
        let (timeline, test) = (embedder.timeline(), self.test.deciding(self.test.level));
        let trial = Examiner { gauge: &self.scan(embedder), timeline, options: self }.search(
            timeline.whole(),
            &test,
            run,
        )?;
        Ok(trial.is_some_and(|trial| trial.verdict.p_value <= test.level))
    }

    pub(crate) fn scan<'a>(&self, embedder: &Embedder<'a>) -> Scan<'a> {
        let families = Family::seeing(&self.kinds);
        let embedder =
            if families.contains(&Family::Total) { embedder.clone() } else { embedder.without_roots() };
        Scan { embedder, families }
    }

    /// The published statistic, if the method is one.
    pub(crate) fn spectral<'a>(&self, embedder: &'a Embedder, _run: &Run) -> Option<Spectral<'a>> {
        let form = match self.method {
            Method::Scan => return None,
            Method::Et => Form::Eigen,
            Method::Lrt => Form::Likelihood,
            Method::Ncpd => Form::Ncpd,
        };
        let settings = Settings {
            degree_corrected: self.degree_corrected,
            smoothing: self.smoothing,
            ..Settings::new(form, self.k.unwrap_or(embedder.k()))
        };

        Some(Spectral { embedder, settings })
    }

    pub(crate) fn too_short(&self, series: &Series) -> DetectError {
        DetectError::TooShort {
            found: series.layout().ties().len(),
            needed: (2 * self.min_segment).max(LEAST_CELLS),
        }
    }

    fn detect_with(
        &self,
        gauge: &impl Gauge,
        embedder: &Embedder,
        run: &Run,
    ) -> Result<Detection, DetectError> {
        let timeline = embedder.timeline();
        let examiner = Examiner { gauge, timeline, options: self };
        let too_short = self.too_short(embedder.series());
        let survey = examiner.survey(timeline.whole(), &self.test, run)?.ok_or(too_short)?;
        let found = examiner.changes(&survey, run)?;
        let whole = survey.overall;
        let atoms = found.iter().map(|change| change.place.atom);
        let edges: Vec<usize> = [0].into_iter().chain(atoms).chain([timeline.whole().end]).collect();
        let mut change_points = Vec::new();
        for (edge, change) in (1_usize..).zip(&found) {
            let shape = Shape::at(embedder, &edges, edge, &change.families)?;
            change_points.push(change_point(embedder, change, shape));
        }
        let threshold = whole.table.threshold(whole.verdict.channel, self.test.level);
        let scores = scores(&whole, timeline, threshold);
        Ok(Detection {
            p_value: survey.p_value,
            change_points: join_drifts(change_points),
            times: embedder.series().layout().times.iter().map(|time| time.label.clone()).collect(),
            curve: scores.clone(),
            scores,
            threshold,
            pooled_k: embedder.k(),
            calibration: whole.calibration,
            resamples: whole.verdict.resamples,
        })
    }
}

fn change_point(embedder: &Embedder, Found { place, p_value, .. }: &Found, shape: Shape) -> ChangePoint {
    let (timeline, layout) = (embedder.timeline(), embedder.series().layout());
    let index = timeline.index(place.atom);
    // The change may lie anywhere in a gap before its first atom, or within a recording's unit of several rows.
    let first = (timeline.atoms()[place.first - 1].index + 1).min(index);
    let last = match layout.sampling {
        Sampling::Recording => timeline.index(place.last + 1) - 1,
        _ => timeline.index(place.last),
    };
    let time = layout.times[index].label.clone();
    ChangePoint { index, time, p_value: *p_value, interval: [first, last], shape, atom: place.atom }
}

/// Neighbouring gradual changes are one drift, which is reported once, at its middle cut.
fn join_drifts(changes: Vec<ChangePoint>) -> Vec<ChangePoint> {
    let join = |drift: &[ChangePoint]| ChangePoint {
        p_value: drift.iter().map(|change| change.p_value).fold(1.0, f64::min),
        interval: drift
            .iter()
            .fold([usize::MAX, 0], |[a, b], change| [a.min(change.interval[0]), b.max(change.interval[1])]),
        ..drift[drift.len() / 2].clone()
    };
    changes.chunk_by(|a, b| a.shape == Shape::Gradual && b.shape == Shape::Gradual).map(join).collect()
}

/// The tested score at each split between times: that of the widest comparison with an edge there, or of one
/// in the winning class that passes the threshold.
fn scores(whole: &Trial<impl Reading>, timeline: &Timeline, threshold: f64) -> Vec<f64> {
    let mut by_cell = vec![None; whole.frame.cells.len()];
    let (lens, winner) =
        (whole.verdict.channel / whole.classes.len(), whole.verdict.channel % whole.classes.len());
    for ((class, comparison), score) in whole.comparisons().zip(whole.reading.observed().swap_remove(lens)) {
        let (edges, span) = match *comparison {
            Comparison::Split { start, at, end } => ([at, at], end - start),
            Comparison::Episode(ref inside) => ([inside.start, inside.end], 0),
        };
        let rank = (class == winner && score > threshold, span, score);
        for at in edges {
            by_cell[at] = by_cell[at].filter(|known| *known > rank).or(Some(rank));
        }
    }
    let point = |cut: &blockshift_embedding::Cut| {
        (timeline.index(cut.atom), by_cell[cut.cell].map_or(0.0, |rank| rank.2))
    };
    interpolate(&whole.frame.cuts.iter().map(point).collect::<Vec<_>>(), timeline.index(timeline.whole().end))
}

/// Values at 1…`times` - 1, on straight lines through the known points.
fn interpolate(points: &[(usize, f64)], times: usize) -> Vec<f64> {
    let value = |time: usize| match points.partition_point(|point| point.0 < time) {
        0 => points.first().map_or(0.0, |point| point.1),
        after if after == points.len() => points[after - 1].1,
        after => {
            let ((from, low), (to, high)) = (points[after - 1], points[after]);
            high + (low - high) * (to - time) as f64 / (to - from) as f64
        }
    };
    (1..times).map(value).collect()
}
