//! The sizes of turning points, each as the peak of a curve.

use blockshift::measure::Variation;

use super::timeline::before;
use crate::figure::{Axis, Chart, Style, Trace, colour};

/// The flanks of all peaks together are drawn through about this many times.
const POINTS: usize = 600;

/// A turning point.
pub struct Peak {
    pub index: usize,
    pub size: f64,
    pub is_proven: bool,
}

/// A peak's flanks reach halfway to its neighbours, and show how much of its gain a cut there would keep,
/// given the larger cuts.
pub fn chart(axis: Axis, variation: &Variation, times: usize, peaks: &[Peak]) -> Chart {
    let marks: Vec<usize> = peaks.iter().map(|peak| peak.index).collect();
    let flanks = |peak: &Peak| {
        let others: Vec<usize> = marks.iter().copied().filter(|&mark| mark != peak.index).collect();
        let start = others
            .iter()
            .filter(|&&mark| mark < peak.index)
            .max()
            .map_or(1, |mark| (mark + peak.index) / 2 + 1);
        let end = others
            .iter()
            .filter(|&&mark| mark > peak.index)
            .min()
            .map_or(times - 1, |mark| (mark + peak.index) / 2);
        let larger = peaks.iter().filter(|other| other.index != peak.index && other.size >= peak.size);
        let larger: Vec<usize> = larger.map(|other| other.index).collect();
        let gain = |index: usize| variation.turn_at(index, &larger).size;
        let (top, every) = (gain(peak.index), times.div_ceil(POINTS));
        let shown =
            (start..=end).filter(|index| top > 0.0 && index.abs_diff(peak.index).is_multiple_of(every));
        let points = shown.map(|index| (before(index), 100.0 * peak.size * gain(index) / top));
        Trace::new("", Style::Area, points).guide().colour(colour_of(peak.is_proven))
    };
    let tops = [true, false].map(|is_proven| {
        let own = peaks.iter().filter(|peak| peak.is_proven == is_proven);
        Trace::new("", Style::Dots, own.map(|peak| (before(peak.index), 100.0 * peak.size)))
            .colour(colour_of(is_proven))
    });
    let chart = Chart::new(axis, Axis::linear("Size (%)").including(0.0))
        .title("Share of the variation that a cut explains")
        .height(130.0);
    let stem = |peak: &Peak| {
        let ends = [0.0, 100.0 * peak.size].map(|height| (before(peak.index), height));
        Trace::new("", Style::Line, ends).guide().colour(colour_of(peak.is_proven))
    };
    peaks.iter().map(flanks).chain(peaks.iter().map(stem)).chain(tops).fold(chart, Chart::trace)
}

fn colour_of(is_proven: bool) -> &'static str {
    if is_proven { colour::VERMILION } else { colour::MUTED }
}
