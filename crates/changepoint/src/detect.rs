//! The ways to run a detector.

use blockshift_dependence::JumpTest;
use blockshift_embedding::{NullModel, PermutationDesign, Position, Span, TimeIndex};
use blockshift_measure::Variation;
use blockshift_network::{Sampling, Series};
use blockshift_resample::{Distribution, Run};
use blockshift_twosample::least_p_value;

use crate::jumps::{Jumps, MINOR_SHARE};
use crate::localise::{Location, place};
use crate::scan::Scan;
use crate::segment_test::{LEAST_BINS, Problem, SegmentTest};
use crate::segmentation::{Found, StoppingRule, segment};
use crate::spectral::Spectral;
use crate::{
    ChangePoint, ChangeStatistic, DetectError, Detection, Detector, GivenTime, Method, as_published, curve,
    given, validate,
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
        self.detect_amid(model, &self.jumps(model)?, run)
    }

    /// The same if its [`Jumps`] are prepared too.
    pub fn detect_amid(&self, model: &NullModel, jumps: &Jumps, run: &Run) -> Result<Detection, DetectError> {
        let products = jumps.products.clone();
        let jumps = if self.tests_jumps(model) { jumps } else { &Jumps::default() };
        let Some(spectral) = Spectral::new(model, self) else {
            return self.search(&Scan::new(model, &self.kinds, products), model, jumps, run);
        };
        if self.as_published {
            return as_published::detect(self.problem(&spectral, model, jumps), &spectral, model, run);
        }
        let detection = self.search(&spectral, model, jumps, run)?;
        let curve = curve::interpolate(&spectral.curve()?, detection.times.len());
        Ok(Detection { curve, curve_k: Some(spectral.settings.compared), ..detection })
    }

    /// Finds the changes with a statistic of one's own, in place of the method.
    pub fn detect_with(
        &self,
        statistic: &dyn ChangeStatistic,
        model: &NullModel,
        run: &Run,
    ) -> Result<Detection, DetectError> {
        if self.as_published {
            return Err(DetectError::Conflict("`as_published`", "a statistic of one's own"));
        }
        self.clone().method(Method::Scan).search(statistic, model, &Jumps::default(), run)
    }

    fn search(
        &self,
        statistic: &dyn ChangeStatistic,
        model: &NullModel,
        jumps: &Jumps,
        run: &Run,
    ) -> Result<Detection, DetectError> {
        let problem = self.problem(statistic, model, jumps);
        if !self.at.is_empty() {
            return test_given(problem, model, &jumps.test, run);
        }
        let (any_jump, mut found) = jumps.test.search(jumps.share * self.test.level);
        found.iter_mut().for_each(|jump| jump.p_value = self.jump_p_value(jump.p_value, problem.share));
        let mut last = Position(0);
        found.retain(|jump| {
            let at = Position(jump.at);
            let fits = [Span::new(last, at), Span::new(at, problem.design.whole().end)]
                .iter()
                .all(|&piece| problem.design.duration(piece) >= problem.min_segment);
            last = if fits { at } else { last };
            fits
        });
        let test = whole_test(problem, model)?;
        let (mut options, by_jumps) =
            (self.test.within(problem.share), self.jump_p_value(any_jump, problem.share));
        // No permutation can improve on such a jump, so a few are enough, which give the curve its threshold.
        if by_jumps <= options.least_p_value() / problem.share && !found.is_empty() {
            options = options.fewest();
        }
        let mut detection = detection(problem, model, &test, &test.run(&options, run)?);
        detection.p_value = detection.p_value.min(by_jumps);
        let (draws, times) = (detection.resamples, detection.times.len());
        detection.permuted_curves = curve::permuted(&test, draws, problem.design, times, run);
        detection.bisection.extend(problem.step(&test, draws, detection.p_value, run));
        if detection.p_value <= self.test.level {
            let (whole, first) = ((&test, detection.p_value), found.iter().map(Found::of_jump).collect());
            let (steps, run) = (&mut detection.bisection, run.child("segmentation"));
            let mut found = segment(problem, StoppingRule::Level, whole, first, steps, &run)?;
            if let [only] = &mut found[..] {
                only.p_value = detection.p_value;
            }
            detection.change_points =
                found.iter().map(|own| change_point(model, own.location, own.p_value)).collect();
        }
        Ok(detection)
    }

    /// Where neighbours are independent the scan is exact, and the published statistics stand by themselves.
    fn tests_jumps(&self, model: &NullModel) -> bool {
        self.method == Method::Scan && model.design().is_serial()
    }

    pub(crate) fn jumps(&self, model: &NullModel) -> Result<Jumps, DetectError> {
        if !self.tests_jumps(model) {
            return Ok(Jumps::default());
        }
        Ok(Jumps::new(model, &self.variation(model)?, &self.kinds)?)
    }

    /// The variation of a model's series, in bins that do not straddle a given time.
    pub fn variation(&self, model: &NullModel) -> Result<Variation, DetectError> {
        let given = given::positions(&self.at, model.series().layout(), model.design())?;
        Ok(Variation::new(model.series(), model.design(), &given)?)
    }

    /// A jump's p-value over its share of the level. Its tail is approximate, so it is not followed below what the
    /// permutations can show.
    pub(crate) fn jump_p_value(&self, p_value: f64, share: f64) -> f64 {
        (p_value / (1.0 - share).max(1e-9)).clamp(self.test.least_p_value(), 1.0)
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
        if let Some(spectral) = self.as_published.then(|| Spectral::new(&model, self)).flatten() {
            return as_published::locate(
                self.problem(&spectral, &model, &Jumps::default()),
                &spectral,
                count,
            );
        }
        let statistic = self.statistic(&model);
        let problem = self.problem(&*statistic, &model, &Jumps::default());
        let Some(test) = SegmentTest::splitting(problem, model.design().whole())? else {
            return Ok(Vec::new());
        };
        let found =
            segment(problem, StoppingRule::Count(count), (&test, 0.0), Vec::new(), &mut Vec::new(), run)?;
        Ok(found.iter().map(|change| model.design().start_time(change.location.position).0).collect())
    }

    /// The statistic of the method.
    pub(crate) fn statistic(&self, model: &NullModel) -> Box<dyn ChangeStatistic> {
        Spectral::new(model, self)
            .map_or_else(|| Box::new(Scan::new(model, &self.kinds, None)) as _, |own| Box::new(own) as _)
    }

    pub(crate) fn problem<'a>(
        &'a self,
        statistic: &'a dyn ChangeStatistic,
        model: &'a NullModel,
        jumps: &Jumps,
    ) -> Problem<'a> {
        Problem {
            statistic,
            design: model.design(),
            options: self,
            min_segment: self.min_segment_in(model.series()),
            is_dependent: jumps.share > MINOR_SHARE,
            share: 1.0 - if self.at.is_empty() { jumps.share } else { jumps.share.min(MINOR_SHARE) },
        }
    }
}

pub(crate) fn whole_test(problem: Problem, model: &NullModel) -> Result<SegmentTest, DetectError> {
    SegmentTest::searching(problem, problem.design.whole())?.ok_or_else(|| too_short(problem, model))
}

pub(crate) fn too_short(problem: Problem, model: &NullModel) -> DetectError {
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
    let (points, threshold) =
        curve::scores(scale, distribution, problem.share * options.level, problem.design);
    let (scores, bins) = (curve::interpolate(&points, times.len()), scale.segment.bins().len());
    let by_split =
        scale.segment.cuts().iter().map(|cut| least_p_value(&scale.segment, &[0..cut.bin, cut.bin..bins]));
    let by_orders = if problem.share < 1.0 { 0.0 } else { by_split.fold(1.0, f64::min) };
    let p_value = (distribution.p_value() / problem.share).min(1.0);
    Detection {
        p_value,
        least_p_value: by_orders.max(options.least_p_value()).min(p_value),
        change_points: Vec::new(),
        given: Vec::new(),
        times,
        curve: scores.clone(),
        permuted_curves: Vec::new(),
        curve_k: None,
        bisection: Vec::new(),
        scores,
        threshold,
        pooled_k: model.k(),
        calibration: crate::Calibration { jumps: problem.share < 1.0, ..scale.calibration.clone() },
        resamples: distribution.draws(),
    }
}

/// Tests each given time between the ones beside it, with Bonferroni's correction.
fn test_given(
    problem: Problem,
    model: &NullModel,
    jumps: &JumpTest,
    run: &Run,
) -> Result<Detection, DetectError> {
    let (design, layout, options) = (problem.design, model.series().layout(), problem.options.test);
    let positions = given::positions(&problem.options.at, layout, design)?;
    let (count, mut scores) = (positions.len() as f64, vec![0.0; layout.times.len() - 1]);
    // Other jumps are no part of what is usual, unless they are the given ones seen a little aside.
    let elsewhere = jumps.search((1.0 - problem.share) * options.level).1.into_iter();
    let elsewhere = elsewhere.filter(|jump| positions.iter().all(|given| !jump.windows.contains(&given.0)));
    let known: Vec<usize> =
        positions.iter().map(|given| given.0).chain(elsewhere.map(|jump| jump.at)).collect();
    let (mut strongest, mut given, mut change_points) = (None::<Detection>, Vec::new(), Vec::new());
    for (&position, sides) in positions.iter().zip(design.whole().split(positions.clone()).windows(2)) {
        let (span, TimeIndex(index)) = (Span::new(sides[0].start, sides[1].end), design.start_time(position));
        let mut p_value =
            problem.options.jump_p_value(count * jumps.p_value_at(position.0, &known), problem.share);
        if let Some(test) = SegmentTest::at(problem, span, position)? {
            let own =
                detection(problem, model, &test, &test.run(&options.sharing(problem.share / count), run)?);
            (p_value, scores[index - 1]) = (p_value.min(count * own.p_value), own.scores[index - 1]);
            strongest = strongest.filter(|known| known.p_value <= own.p_value).or(Some(own));
        }
        given.push(GivenTime { index, time: layout.times[index].label.clone(), p_value });
        if p_value <= options.level {
            let exactly = Span::new(position, position + 1);
            let Location { partway, shape, .. } =
                place(Problem { min_segment: 1, ..problem }, span, exactly, position, &[])?;
            let partway = if partway.start <= position && position <= partway.end {
                partway
            } else {
                Span::new(position, position)
            };
            let interval = Span::new(partway.start, partway.end + 1);
            change_points.push(change_point(
                model,
                Location { partway, shape, ..Location::unclear(position, interval) },
                p_value,
            ));
        }
    }
    let strongest = strongest.ok_or_else(|| too_short(problem, model))?;
    let p_value = given.iter().map(|time| time.p_value).fold(1.0, f64::min);
    let least_p_value = (count * strongest.least_p_value).min(p_value);
    Ok(Detection { p_value, least_p_value, change_points, given, curve: scores.clone(), scores, ..strongest })
}

pub(crate) fn change_point(model: &NullModel, location: Location, p_value: f64) -> ChangePoint {
    let (design, layout) = (model.design(), model.series().layout());
    let Location { position, interval, partway, shape, .. } = location;
    let TimeIndex(index) = design.start_time(position);
    // The change may lie anywhere in a gap before its first position, or within a recording's unit of several rows.
    // Nobody has the ages in a cohort's gap, so its interval starts at the age before.
    let first =
        (design.at(interval.start - 1).time.0 + usize::from(layout.sampling != Sampling::Cohort)).min(index);
    let last = match layout.sampling {
        Sampling::Recording => design.start_time(interval.end).0 - 1,
        _ => design.start_time(interval.end - 1).0,
    };
    ChangePoint {
        index,
        time: layout.times[index].label.clone(),
        p_value,
        interval: [first, last.max(index)],
        shape,
        partway: design.start_time(partway.start).0..design.start_time(partway.end).0,
        position,
    }
}
