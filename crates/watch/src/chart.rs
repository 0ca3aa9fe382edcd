//! A control chart for each component, norm and width, whose limits come from its own past.

mod memory;
mod score;

use blockshift_embedding::{Baseline, Component, ModelError};
use serde::{Deserialize, Serialize};

use self::score::{Norm, Rows, row_squares};
use crate::WatchError;
use crate::contrast::Contrast;
use crate::error::Result;
use crate::tail::History;
use crate::window::Window;

/// The numbers of newest snapshots that are tested together.
const WIDTHS: [usize; 5] = [1, 2, 4, 8, 16];
/// Small counts in one snapshot have heavier tails than their sums, so width 1 gets this part of its share of the chance.
/// The study's thin network needs it.
const SINGLE_SHARE: f64 = 0.25;
/// The fewest snapshots that a baseline is fitted to.
pub const LEAST_FITTED: usize = 4;

/// One score that is charted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Channel {
    pub component: Component,
    norm: Norm,
    pub width: usize,
}

/// A score that passed its limit, by this factor.
#[derive(Debug, Clone, Copy)]
pub struct Signal {
    pub channel: Channel,
    pub excess: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Chart {
    baseline: Baseline,
    /// The cycle that is allowed for.
    pub period: Option<usize>,
    memories: [f64; 5],
    histories: Vec<(Channel, History)>,
    /// The chance of a false signal at one snapshot.
    chance: f64,
}

impl Chart {
    /// Fits the baseline to the oldest quarter of the window, and charts the rest. None if that quarter has no edges.
    ///
    /// Communities fit the snapshots that they come from better than any later one, so those are never compared.
    pub fn fit(
        window: &mut Window,
        phases: &[usize],
        period: Option<usize>,
        chance: f64,
    ) -> Result<Option<Self>> {
        let fitted = (window.len() / 4).max(LEAST_FITTED);
        window.renumber();
        window.entries.iter_mut().for_each(|entry| (entry.residuals, entry.noise) = (None, None));
        let baseline = match Baseline::fit(&window.named(fitted)?) {
            Err(ModelError::NoEdges) => return Ok(None),
            other => other.map_err(WatchError::from)?,
        };
        let histories = channels().map(|channel| (channel, History::default())).collect();
        let mut chart = Self { baseline, period, memories: [0.0; 5], histories, chance };
        (fitted..window.len()).try_for_each(|place| chart.embed(window, place))?;
        chart.memories = memory::memories(window, phases);
        for place in window.usual(0..window.len()) {
            chart.plot(window, phases, place, usize::MAX);
        }
        Ok(Some(chart))
    }

    /// The number of nodes that the baseline knows.
    pub fn node_count(&self) -> usize {
        self.baseline.node_count()
    }

    /// Gives a snapshot its residuals.
    pub fn embed(&self, window: &mut Window, place: usize) -> Result<()> {
        window.entries[place].residuals = Some(self.baseline.residuals(&window.numbered(place)?)?);
        Ok(())
    }

    /// Charts the scores that end at a snapshot and span at most `widest`, and gives those that pass their limits.
    pub fn plot(
        &mut self,
        window: &mut Window,
        phases: &[usize],
        place: usize,
        widest: usize,
    ) -> Vec<Signal> {
        let places = [window.usual(0..place), vec![place]].concat();
        let mut signals = Vec::new();
        for width in WIDTHS.into_iter().filter(|&width| width <= widest && 2 * width <= places.len()) {
            let (usual, tested) = places.split_at(places.len() - width);
            let contrast = Contrast { usual, tested, phases };
            let squares = Component::ALL.map(|component| self.squares(window, contrast, component, true));
            let Ok(squares) = <[_; 5]>::try_from(Vec::from_iter(squares.into_iter().flatten())) else {
                break;
            };
            if width == 1 {
                window.entries[place].noise = Some(squares.clone());
            }
            for (component, squares) in Component::ALL.into_iter().zip(squares) {
                let Some(rows) = Rows::new(window, component as usize, squares, contrast) else { continue };
                for own in 0..self.histories.len() {
                    let channel = self.histories[own].0;
                    if (channel.component, channel.width) == (component, width) {
                        let (score, limit) = (rows.score(channel.norm), self.limit(channel));
                        // One huge score must not blind the chart.
                        self.histories[own].1.push(score.min(limit));
                        signals.extend((score > limit).then_some(Signal { channel, excess: score / limit }));
                    }
                }
            }
            // Wider sums would only be spoilt by the same snapshots.
            if !signals.is_empty() {
                break;
            }
        }
        signals
    }

    /// The score that a channel passes by chance. A wide one has few independent values, so it may borrow from width 1.
    fn limit(&self, channel: Channel) -> f64 {
        let tail = |width: usize| {
            let (_, history) = self.histories.iter().find(|own| own.0 == Channel { width, ..channel })?;
            history.tail(width, channel.width)
        };
        let Some(own) = tail(channel.width) else { return f64::INFINITY };
        let share = if channel.width == 1 { SINGLE_SHARE } else { 1.0 };
        let chance = share * self.chance / self.histories.len() as f64;
        let borrowed =
            tail(1).filter(|_| channel.width > 1).map(|narrow| own.borrowing(narrow).limit(chance));
        own.limit(chance).min(borrowed.unwrap_or(f64::INFINITY))
    }

    /// The size of a contrast in a channel, on a scale that is the same for all widths.
    pub fn size(&self, window: &Window, contrast: Contrast, channel: Channel, whitened: bool) -> f64 {
        let squares = self.squares(window, contrast, channel.component, whitened);
        let rows =
            squares.and_then(|squares| Rows::new(window, channel.component as usize, squares, contrast));
        let norm = if channel.norm == Norm::Products { Norm::Dense } else { channel.norm };
        rows.map_or(0.0, |rows| rows.score(norm))
    }

    fn squares(
        &self,
        window: &Window,
        contrast: Contrast,
        component: Component,
        whitened: bool,
    ) -> Option<Vec<f32>> {
        let memory = self.memories[component as usize];
        let weights = contrast.weights(if whitened { memory } else { 0.0 }, memory)?;
        Some(row_squares(window, component as usize, &self.baseline.row_starts(component), &weights))
    }
}

fn channels() -> impl Iterator<Item = Channel> {
    let scores = Component::ALL
        .into_iter()
        .flat_map(|own| [Norm::Dense, Norm::Sparse, Norm::Products].map(|norm| (own, norm)));
    let all = scores.flat_map(|(component, norm)| WIDTHS.map(|width| Channel { component, norm, width }));
    all.filter(|channel| match channel.norm {
        Norm::Dense => true,
        Norm::Sparse => channel.component.is_per_node(),
        Norm::Products => channel.component.is_per_node() && channel.width > 1,
    })
}
