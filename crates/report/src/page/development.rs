//! The curves of what changes with age.

use blockshift::Outcome;
use blockshift::diagnostics::trend::{Curve, Development, Slope, Trend};
use blockshift::measure::Difference;
use blockshift::trend::Options;

use super::clock;
use super::network::{self, Places};
use super::parts::{Figure, Part};
use super::{tables, timeline};
use crate::figure::{Axis, Chart, Colours, Style, Trace, colour};
use crate::trend::development::titled;
use crate::words::shortened;

pub const METHODS: &str = "A linear contrast in time was tested beside the CUSUM. Its square and cube, given the line, tested for a \
    bend. Slopes were tested by permutation with sandwich variances, and their p-values were adjusted for the false discovery \
    rate (Benjamini and Hochberg, 1995).";

const PAIRS_DRAWN: usize = 3;

pub fn parts(outcome: &Outcome<Options, Trend>, found: &Development) -> Vec<Part<'static>> {
    fn curves<K>(slopes: &[Slope<K>]) -> Vec<&Curve> {
        slopes.iter().filter_map(|own| own.curve.as_ref()).collect()
    }
    let caption = "The dots are the data without the effects of strata and covariates. The dashed lines bound a 95% band for the \
                   curve at each time. It does not allow for these being the strongest of many.";
    let mut parts = Vec::from_iter((!found.pairs.is_empty()).then(|| halves(outcome, found).into()));
    for ((title, table), curves) in
        titled(found).into_iter().zip([curves(&found.pairs), curves(&found.nodes), curves(&found.blocks)])
    {
        let panels = Vec::from_iter(curves.into_iter().zip(&table.rows).map(|(curve, row)| {
            let names = row[..row.len() - 2].iter().map(|cell| shortened(&cell.shown(), 22));
            chart(outcome, curve).title(Vec::from_iter(names).join(" with "))
        }));
        if !panels.is_empty() {
            parts.push(
                Figure::small(format!("{}-curves", table.name), panels)
                    .captioned(format!("{title} with the clearest slopes"), caption)
                    .into(),
            );
            parts.push(tables::table(title, &table).into());
        }
    }
    parts
}

fn chart(outcome: &Outcome<Options, Trend>, Curve { points, fit }: &Curve) -> Chart {
    let line = |side: f64, style| {
        let points = fit.iter().map(|&[time, value, band]| (time, value + side * band));
        Trace::new("", style, points).guide().colour(colour::VERMILION)
    };
    Chart::new(Axis::linear(clock::title(outcome)), Axis::linear("Mean weight"))
        .height(140.0)
        .trace(Trace::new("", Style::Dots, points.iter().copied()))
        .trace(line(0.0, Style::Line))
        .trace(line(-1.0, Style::Dashed))
        .trace(line(1.0, Style::Dashed))
}

/// The later half of the subjects less the earlier.
fn halves(outcome: &Outcome<Options, Trend>, found: &Development) -> Figure<'static> {
    let (series, places) = (&outcome.series, Places::new(&outcome.series));
    let (layout, units) = (series.layout(), Vec::from_iter(0..series.unit_count()));
    let starts = layout.ties().into_iter().skip(1).map(|run| run.start);
    let (early, late) =
        units.split_at(starts.min_by_key(|start| start.abs_diff(units.len() / 2)).unwrap_or(1));
    let mut community =
        series.nodes().groups().map_or(vec![0; series.node_count()], |groups| groups.codes.clone());
    for (id, names) in (0..).zip(&found.communities) {
        names.iter().filter_map(|name| places.of(name)).for_each(|node| community[node] = id);
    }
    let mut order = Vec::from_iter(0..series.node_count());
    order.sort_by_key(|&node| community[node]);
    let bins = network::bins(&order);
    let [before, after] = [early, late].map(|units| network::mean_weights(series, units, &bins));
    let [early, late] = [early, late].map(|units| {
        timeline::span(
            layout,
            layout.time_of[units[0]] as usize,
            layout.time_of[units[units.len() - 1]] as usize,
        )
    });
    let colours = Colours::default()
        .named(series.nodes().groups().map(|groups| groups.levels.clone()).unwrap_or_default());
    let map = network::difference_map(network::difference(&before, &after))
        .title("Later half − earlier half")
        .names(network::row_names(series, &bins))
        .communities(bins.iter().map(|bin| Some(community[bin[bin.len() / 2]])).collect(), &colours)
        .dots(
            "Significant slope",
            places.cells(found.pairs.iter().map(|pair| [&pair.of.source, &pair.of.target]), &bins),
        );
    let caption = format!(
        "Blue pairs are stronger from {late} than from {early}, and brown ones weaker, as observed. The dots come from the \
         test of the slope over all times.{}",
        network::pooling_note(&bins)
    );
    let map = network::with_axes(map, "Nodes, by community", series.is_directed());
    Figure::small("difference", [map]).at_width(520.0).captioned("Which pairs change", caption)
}

/// The weight in every scan of a cohort, for the pairs that differ most across an event.
pub fn steps<O, F>(
    outcome: &Outcome<O, F>,
    stem: &str,
    measured: &Difference,
    places: &Places,
) -> Figure<'static> {
    let series = &outcome.series;
    let panels = measured.pairs.iter().take(PAIRS_DRAWN).filter_map(|pair| {
        let ends = [places.of(&pair.source)?, places.of(&pair.target)?];
        let scan = |(unit, &time): (usize, &u32)| {
            (time as usize, f64::from(series.mean_among(&[unit], &ends)[(0, 1)]))
        };
        let chart = Chart::new(clock::axis(outcome), Axis::linear("Weight"))
            .title(format!("{} with {}", shortened(&pair.source, 22), shortened(&pair.target, 22)))
            .height(140.0)
            .trace(Trace::new("", Style::Dots, series.layout().time_of.iter().enumerate().map(scan)));
        let sides = measured.times.into_iter().zip([pair.before, pair.after]);
        Some(sides.map(|side| timeline::mean("", side)).fold(chart, Chart::trace))
    });
    let caption = "Each dot is one scan, and the dashed lines are the means before and after. These are the largest of \
                   many differences, so they overstate the effect.";
    Figure::small(format!("{stem}-pairs"), Vec::from_iter(panels))
        .captioned("The pairs that differ most", caption)
}
