//! The ways to run a detector.

use blockshift_embedding::{NullModel, PermutationDesign, Span, TimeIndex};
use blockshift_network::{Sampling, Series};
use blockshift_resample::{Distribution, Run};
use blockshift_twosample::least_p_value;

use crate::localise::{Evidence, Location, with_shape};
use crate::published::{Form, Settings};
use crate::scan::Scan;
use crate::segment_test::{LEAST_BINS, Problem, SegmentTest};
use crate::segmentation::{Found, StoppingRule, segment};
use crate::spectral::Spectral;
use crate::{
    ChangePoint, ChangeStatistic, DetectError, Detection, Detector, GivenTime, Method, Shape, curve, given,
    validate,
};

impl Detector {
    /// Finds the changes in a series.
    pub fn detect(&self, series: &Series, run: &Run) -> Result<Detection, DetectError> {
        self.detect_in(&self.fit(series)?, run)
    }

    /// Checks the options, and gives what they let be permuted in a series.
    pub fn design(&self, series: &Series) -> Result<PermutationDesign, DetectError> {
        validate::design(self, series)
    }

    /// Checks the options, and fits the series' null model.
    pub fn fit(&self, series: &Series) -> Result<NullModel, DetectError> {
        Ok(NullModel::fit(series, self.design(series)?, self.k)?)
    }

    /// Finds the changes in a series whose null model is already fitted.
    pub fn detect_in(&self, model: &NullModel, run: &Run) -> Result<Detection, DetectError> {
        let detection = self.detect_with(&*self.statistic(model), model, run)?;
        let Some(spectral) = self.spectral(model) else { return Ok(detection) };
        Ok(Detection { curve: curve::interpolate(&spectral.curve()?, detection.times.len()), ..detection })
    }

    /// The same with a statistic of one's own, in place of the method.
    pub fn detect_with(
        &self,
        statistic: &dyn ChangeStatistic,
        model: &NullModel,
        run: &Run,
    ) -> Result<Detection, DetectError> {
        let problem = self.problem(statistic, model);
        if !self.at.is_empty() {
            return test_given(problem, model, run);
        }
        let test = whole_test(problem, model)?;
        let distribution = test.run(&self.test, run)?;
        let mut detection = detection(problem, model, &test, &distribution);
        if detection.p_value <= self.test.level {
            let found =
                segment(problem, StoppingRule::Level, &test, detection.p_value, &run.child("segmentation"))?;
            detection.change_points =
                found.chunk_by(is_one_drift).map(|drift| change_point(model, joined(drift))).collect();
        }
        Ok(detection)
    }

    /// Whether the test for any change at all rejects. It takes few permutations to say.
    pub fn rejects(&self, model: &NullModel, run: &Run) -> Result<bool, DetectError> {
        let test = whole_test(self.problem(&*self.statistic(model), model), model)?;
        Ok(test.run(&self.test.deciding(), run)?.p_value() <= self.test.level)
    }

    /// The first snapshots of the new regimes, in order, if there are known to be `count` changes. Nothing is
    /// tested, so that many come back from any series that has room for them.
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
        let model = self.fit(series)?;
        let statistic = self.statistic(&model);
        let problem = self.problem(&*statistic, &model);
        let Some(test) = SegmentTest::splitting(problem, model.design().whole())? else {
            return Ok(Vec::new());
        };
        let found = segment(problem, StoppingRule::Count(count), &test, 0.0, run)?;
        Ok(found.iter().map(|change| model.design().start_time(change.location.position).0).collect())
    }

    /// The statistic of the method.
    pub(crate) fn statistic(&self, model: &NullModel) -> Box<dyn ChangeStatistic> {
        self.spectral(model)
            .map_or_else(|| Box::new(Scan::new(model, &self.kinds)) as _, |own| Box::new(own) as _)
    }

    fn spectral(&self, model: &NullModel) -> Option<Spectral> {
        let form = match self.method {
            Method::Scan => return None,
            Method::Et => Form::Eigen,
            Method::Lrt => Form::Likelihood,
            Method::Ncpd => Form::Ncpd,
        };
        let plain = Settings::new(form, self.k.unwrap_or(model.k()));
        Some(Spectral::new(
            model,
            Settings { degree_corrected: self.degree_corrected, smoothing: self.smoothing, ..plain },
        ))
    }

    pub(crate) fn problem<'a>(
        &'a self,
        statistic: &'a dyn ChangeStatistic,
        model: &'a NullModel,
    ) -> Problem<'a> {
        Problem {
            statistic,
            design: model.design(),
            options: self,
            min_segment: self.min_segment_in(model.series()),
        }
    }
}

pub(crate) fn whole_test(problem: Problem, model: &NullModel) -> Result<SegmentTest, DetectError> {
    SegmentTest::searching(problem, problem.design.whole())?.ok_or_else(|| too_short(problem, model))
}

fn too_short(problem: Problem, model: &NullModel) -> DetectError {
    DetectError::TooShort {
        found: model.series().layout().ties().len(),
        needed: (2 * problem.min_segment).max(LEAST_BINS),
    }
}

/// The result of a test, as yet without changes.
fn detection(
    problem: Problem,
    model: &NullModel,
    test: &SegmentTest,
    distribution: &Distribution,
) -> Detection {
    let (scale, options) = (&test.scales[0], problem.options.test);
    let times: Vec<String> = model.series().layout().times.iter().map(|time| time.label.clone()).collect();
    let (points, threshold) = curve::scores(scale, distribution, options.level, problem.design);
    let (scores, bins) = (curve::interpolate(&points, times.len()), scale.segment.bins().len());
    let by_split =
        scale.segment.cuts().iter().map(|cut| least_p_value(&scale.segment, &[0..cut.bin, cut.bin..bins]));
    let by_orders = if scale.jumps.is_some() { 0.0 } else { by_split.fold(1.0, f64::min) };
    Detection {
        p_value: distribution.p_value(),
        least_p_value: by_orders.max(options.least_p_value()).min(distribution.p_value()),
        change_points: Vec::new(),
        given: Vec::new(),
        times,
        curve: scores.clone(),
        scores,
        threshold,
        pooled_k: model.k(),
        calibration: scale.calibration.clone(),
        resamples: distribution.draws(),
    }
}

/// Tests each given time between the ones beside it, with Bonferroni's correction.
fn test_given(problem: Problem, model: &NullModel, run: &Run) -> Result<Detection, DetectError> {
    let (design, layout, options) = (problem.design, model.series().layout(), problem.options.test);
    let positions = given::positions(&problem.options.at, layout, design)?;
    let (count, mut scores) = (positions.len() as f64, vec![0.0; layout.times.len() - 1]);
    let (mut strongest, mut given, mut change_points) = (None::<Detection>, Vec::new(), Vec::new());
    for (&position, sides) in positions.iter().zip(design.whole().split(positions.clone()).windows(2)) {
        let TimeIndex(index) = design.start_time(position);
        given.push(GivenTime { index, time: layout.times[index].label.clone(), p_value: 1.0 });
        let Some(test) = SegmentTest::at(problem, Span::new(sides[0].start, sides[1].end), position)? else {
            continue;
        };
        let own = detection(problem, model, &test, &test.run(&options.sharing(count.recip()), run)?);
        let [p_value, least_p_value] = [own.p_value, own.least_p_value].map(|own| (count * own).min(1.0));
        given.last_mut().into_iter().for_each(|time| time.p_value = p_value);
        scores[index - 1] = own.scores[index - 1];
        if p_value <= options.level {
            let argmax = test.argmax(run)?;
            let shape = with_shape(Location::exactly(position), Evidence::views_of(&argmax), &argmax).0.shape;
            change_points
                .push(change_point(model, (Location { shape, ..Location::exactly(position) }, p_value)));
        }
        strongest = strongest.filter(|known| known.p_value <= p_value).or(Some(Detection {
            p_value,
            least_p_value,
            ..own
        }));
    }
    let strongest = strongest.ok_or_else(|| too_short(problem, model))?;
    Ok(Detection { change_points, given, curve: scores.clone(), scores, ..strongest })
}

/// Binary segmentation has to cut a long transition somewhere, and may do so more than once. An episode is
/// undone again, so its edges are no part of one.
fn is_one_drift(a: &Found, b: &Found) -> bool {
    [a, b].iter().all(|own| own.location.shape == Shape::Gradual && !own.is_edge)
        && a.location.last >= b.location.first
}

/// The cuts of one transition as one change, at the cut that was made first.
fn joined(cuts: &[Found]) -> (Location, f64) {
    let first_made = cuts.iter().min_by_key(|cut| cut.rank).unwrap_or(&cuts[0]);
    let (first, last) = (cuts[0].location.first, cuts[cuts.len() - 1].location.last);
    (Location { first, last, ..first_made.location }, first_made.p_value)
}

fn change_point(model: &NullModel, (location, p_value): (Location, f64)) -> ChangePoint {
    let (design, layout) = (model.design(), model.series().layout());
    let Location { position, first, last, shape } = location;
    let TimeIndex(index) = design.start_time(position);
    // The change may lie anywhere in a gap before its first position, or within a recording's unit of several rows.
    let first = (design.at(first - 1).time.0 + 1).min(index);
    let last = match layout.sampling {
        Sampling::Recording => design.start_time(last + 1).0 - 1,
        _ => design.start_time(last).0,
    };
    ChangePoint {
        index,
        time: layout.times[index].label.clone(),
        p_value,
        interval: [first, last.max(index)],
        shape,
        position,
    }
}
