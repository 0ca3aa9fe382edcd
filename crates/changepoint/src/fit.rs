//! The place, the interval and the shape of a change, from one fit that allows for drift.
//!
//! In each view the bins are taken as noise, plus drift, plus one shape in a direction of its own. The Gram matrix is then
//! a Wishart matrix, whose likelihood is profiled over the kinds of noise and the shapes.

mod noise;
mod rise;

use std::cell::OnceCell;
use std::ops::Range;

use blockshift_embedding::BinnedSegment;
use blockshift_linalg::Gram;
use rayon::prelude::*;

use crate::Shape;
use crate::segment_test::MINOR_VIEW;
use noise::Noise;
use rise::{LONGEST_TRANSITION, Rise, rises};

/// The 95% point of the likelihood ratio for the place of a step (Siegmund, 1987).
const INTERVAL_DEVIANCE: f64 = 7.35;
/// The 95% point of χ² with one degree of freedom.
const SIGNIFICANT: f64 = 3.84;

/// What the fit says, in bins.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fit {
    /// The first bin that is at least halfway into the new regime.
    pub at: usize,
    /// The first and last that may be, with 95% confidence; or the ends of a transition.
    pub interval: [usize; 2],
    /// The bins that belong to neither side, if the change is abrupt and takes more than one step.
    pub partway: Range<usize>,
    pub shape: Shape,
    /// The deviance that the change saves.
    pub evidence: f64,
}

/// A view's deviance for each shape, less that of no shape.
#[derive(Clone)]
pub(crate) struct Profile {
    /// Under the noise that suits that shape best, by which shapes are compared.
    free: Vec<f64>,
    /// Under the noise that suits the best shape. Places are compared by this, since drift could stand in for a faint step
    /// wherever the step is put.
    fixed: Vec<f64>,
}

impl Profile {
    fn new(view: &Gram, noises: &[Noise], freedom: f64) -> Self {
        let table: Vec<Vec<f64>> = noises.par_iter().map(|noise| noise.deviances(view, freedom)).collect();
        let least = |shape: usize| table.iter().map(|row| row[shape]).fold(f64::MAX, f64::min);
        let shapes = table[0].len() - 1;
        let free = Vec::from_iter((0..shapes).map(least));
        let shape = argmin(&free);
        let noise = argmin(&Vec::from_iter(table.iter().map(|row| row[shape])));
        let (dimensions, none) = (noises[noise].dimensions(view, shape, freedom), least(shapes));
        let scaled = |row: &[f64]| row.iter().map(|deviance| dimensions * (deviance - none)).collect();
        Self { free: scaled(&free), fixed: scaled(&table[noise][..shapes]) }
    }

    fn evidence(&self) -> f64 {
        -self.free.iter().copied().fold(0.0, f64::min)
    }
}

fn argmin(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// Fits the one change of a segment, which lies at one of some cuts.
pub(crate) struct Fitter<'a> {
    segment: &'a BinnedSegment,
    /// The steps, the brief transitions and the ramps.
    rises: [Vec<Rise>; 3],
    /// The first view that it is shown, which should be the finest, decides what kinds of noise there are.
    noises: OnceCell<Vec<Noise>>,
    cuts: usize,
}

impl<'a> Fitter<'a> {
    /// None if there is too little to fit.
    pub fn new(segment: &'a BinnedSegment, cuts: &[usize]) -> Option<Self> {
        (segment.projector().trace() > 2.5 && !cuts.is_empty()).then(|| Self {
            segment,
            rises: rises(segment, cuts),
            noises: OnceCell::new(),
            cuts: cuts.len(),
        })
    }

    /// Those of the `views` that vary.
    pub fn profiles(&self, views: &[Gram]) -> Vec<Profile> {
        let (segment, freedom) = (self.segment, self.segment.projector().trace());
        let views =
            Vec::from_iter(views.iter().map(|view| segment.centred(view)).filter(|view| view.trace() > 0.0));
        let Some(finest) = views.first() else { return Vec::new() };
        let noises = self.noises.get_or_init(|| {
            Noise::kinds(segment, &Vec::from_iter(self.rises.iter().flatten()), finest, freedom)
        });
        views.par_iter().map(|view| Profile::new(view, noises, freedom)).collect()
    }

    /// None if no view shows any change. The views in which a test has seen it are `shown`, and always count. The `others`
    /// count if they show more than chance, which would outweigh a faint change.
    pub fn fit(&self, mut others: Vec<Profile>, mut shown: Vec<Profile>) -> Option<Fit> {
        let (segment, [steps, brief, _], rises) =
            (self.segment, &self.rises, Vec::from_iter(self.rises.iter().flatten()));
        let strongest = |profiles: &[Profile]| profiles.iter().map(Profile::evidence).fold(0.0, f64::max);
        let by_chance = INTERVAL_DEVIANCE + 2.0 * (self.cuts as f64).ln();
        let least = if shown.is_empty() { by_chance.min(strongest(&others)) } else { by_chance };
        shown.extend(others.extract_if(.., |profile| profile.evidence() >= least));
        let least = Some(MINOR_VIEW * strongest(&shown)).filter(|&least| least > 0.0)?;
        shown.retain(|profile| profile.evidence() >= least);
        let deviances: Vec<f64> =
            (0..rises.len()).map(|rise| shown.iter().map(|profile| profile.free[rise]).sum()).collect();

        let best = |family: Range<usize>| {
            let place = family.start + argmin(&deviances[family.clone()]);
            if family.is_empty() { (f64::MAX, rises[0]) } else { (deviances[place], rises[place]) }
        };
        let [step, transition, ramp] =
            [0..steps.len(), steps.len()..steps.len() + brief.len(), steps.len() + brief.len()..rises.len()]
                .map(best);
        let sudden = if transition.0 + INTERVAL_DEVIANCE < step.0 { transition } else { step };
        // Among subjects, no drift guards against the step being the best of many places on a smooth curve.
        let margin = if segment.is_regular() { SIGNIFICANT } else { INTERVAL_DEVIANCE };
        let shape = match () {
            () if ramp.0 + INTERVAL_DEVIANCE < sudden.0 => Shape::Gradual,
            () if sudden.0 + margin < ramp.0 && -sudden.0 > by_chance => Shape::Abrupt,
            () => Shape::Unclear,
        };
        let (deviance, rise) = if shape == Shape::Gradual { ramp } else { sudden };
        let fixed = |rise: usize| shown.iter().map(|profile| profile.fixed[rise]).sum::<f64>();
        let places = rises
            .iter()
            .enumerate()
            .filter(|(_, own)| own.bins.len() <= rise.bins.len().min(LONGEST_TRANSITION));
        let places = places.map(|(place, own)| (own, fixed(place)));
        let limit = places.clone().map(|own| own.1).fold(f64::MAX, f64::min) + INTERVAL_DEVIANCE;
        let plausible = places.filter(|own| shape != Shape::Gradual && own.1 <= limit);
        let interval = plausible.fold([rise.bins.start, rise.bins.end], |[first, last], (own, _)| {
            [first.min(own.bins.start), last.max(own.bins.end)]
        });
        let is_in_ramp =
            shape == Shape::Gradual && (rise.bins.start..=rise.bins.end).contains(&step.1.bins.start);
        let at = if is_in_ramp { step.1 } else { rise }.halfway();
        let partway = if shape == Shape::Abrupt { rise.bins.clone() } else { at..at };
        Some(Fit { at, interval, partway, shape, evidence: -deviance })
    }
}
