//! The whole analysis in words and tables.

pub(crate) mod event;
pub(crate) mod node_events;
pub(crate) mod remarks;
pub(crate) mod summary;

use blockshift::Series;
use blockshift::analyze::{Analysis, Change, Segment, TurningPoint};
use blockshift::network::Nodes;
use blockshift::{Detector, Outcome};

use crate::detect::{curve_table, interval};
use crate::networks::mean_networks;
use crate::{Cell, Report, Table, difference};

impl Report for Outcome<Detector, Analysis> {
    fn text(&self) -> String {
        summary::summary(self)
    }

    fn tables(&self) -> Vec<Table> {
        let (analysis, all) = (&self.findings, self.series.nodes());
        let points = analysis.turning_points.iter().map(|point| {
            (point.time.as_str(), if point.proven { "change" } else { "turning point" }, &point.measured)
        });
        let outliers =
            analysis.outliers.iter().map(|outlier| (outlier.time.as_str(), "outlier", &outlier.measured));
        let mut tables = vec![
            changes(analysis),
            nodes(analysis, all),
            crate::outliers::outlier_table(&analysis.outliers),
            segments(analysis),
            communities(analysis, all),
            rates(analysis, all),
            curve_table(&analysis.detection.times, &analysis.detection.curve, &analysis.detection.scores),
            turning_points(analysis),
        ];
        tables.extend(difference::tables(&points.chain(outliers).collect::<Vec<_>>()));
        tables.extend(node_events::tables(analysis, &self.series));
        tables.extend(networks(analysis, &self.series));
        tables
    }
}

fn changes(analysis: &Analysis) -> Table {
    let row = |change: &Change| {
        let kinds: Vec<&str> = change.kinds.iter().map(|kind| kind.name()).collect();
        [
            change.point.time.clone().into(),
            change.point.index.into(),
            change.point.p_value.into(),
            interval(&change.point, &analysis.detection.times),
            change.point.shape.name().into(),
            (kinds.join(", ") + if change.is_explained() { "" } else { "?" }).into(),
            change.effect.into(),
            change.nodes.len().into(),
            change.size.into(),
        ]
    };
    let columns = ["time", "index", "p-value", "95% interval", "shape", "kinds", "effect", "nodes", "size"];
    Table::new("changes", columns, analysis.detection.change_points.iter().map(row))
}

fn turning_points(analysis: &Analysis) -> Table {
    let row = |TurningPoint { turn, sharp, time, proven, measured, .. }: &TurningPoint| {
        [
            time.clone().into(),
            turn.index.into(),
            turn.size.into(),
            (*proven).into(),
            turn.beyond_noise.into(),
            (*sharp).into(),
            measured.activity[0].into(),
            measured.activity[1].into(),
            measured.turnover.into(),
            measured.entered.len().into(),
            measured.left.len().into(),
        ]
    };
    let columns = [
        "time",
        "index",
        "size",
        "proven",
        "beyond noise",
        "sharp",
        "activity before",
        "activity after",
        "turnover",
        "entered",
        "left",
    ];
    Table::new("turning-points", columns, analysis.turning_points.iter().map(row))
}

fn community(id: Option<u32>, all: &Nodes) -> Cell {
    id.map(|id| Cell::community(id as usize, all.community_name(id))).into()
}

fn networks(analysis: &Analysis, series: &Series) -> Option<Table> {
    let time = |unit: usize| series.layout().time_of[unit] as usize;
    let is_kept = |&unit: &usize| {
        analysis.outliers.iter().all(|outlier| outlier.unit != unit)
            && analysis.overview.partial_bins.iter().all(|bin| bin.index != time(unit))
    };
    let part = |(number, Segment { start, end, .. }): (usize, &Segment)| {
        let units = (0..series.unit_count()).filter(|&unit| (*start..*end).contains(&time(unit)));
        (number.into(), units.filter(is_kept).collect())
    };
    mean_networks(series, "segment", &analysis.segments.iter().enumerate().map(part).collect::<Vec<_>>())
}

fn nodes(analysis: &Analysis, all: &Nodes) -> Table {
    let rows = analysis.detection.change_points.iter().flat_map(|change| {
        change.nodes.iter().map(|node| {
            let (time, name) = (change.point.time.clone().into(), node.name.clone().into());
            [
                time,
                name,
                node.kind.name().into(),
                node.p_value.into(),
                community(node.from, all),
                community(node.to, all),
                node.moved.into(),
            ]
        })
    });
    Table::new("nodes", ["time", "node", "kind", "p-value", "from", "to", "moved"], rows)
}

fn segments(analysis: &Analysis) -> Table {
    let times = &analysis.detection.times;
    let row = |(number, segment): (usize, &Segment)| {
        [
            number.into(),
            times[segment.start].clone().into(),
            times[segment.end - 1].clone().into(),
            segment.model.communities.len().into(),
            segment.trend.as_ref().map(|trend| trend.p_value).into(),
            segment.returns_to.into(),
            segment.state.into(),
        ]
    };
    let columns = ["segment", "first", "last", "communities", "trend p-value", "returns to", "state"];
    Table::new("segments", columns, analysis.segments.iter().enumerate().map(row))
}

fn communities(analysis: &Analysis, all: &Nodes) -> Table {
    let rows = analysis.segments.iter().enumerate().flat_map(|(number, segment)| {
        let present = all.labels().iter().zip(&segment.labels).filter(|(_, label)| label.is_some());
        present.map(move |(name, &label)| [number.into(), name.clone().into(), community(label, all)])
    });
    Table::new("communities", ["segment", "node", "community"], rows)
}

fn rates(analysis: &Analysis, all: &Nodes) -> Table {
    let mut rows = Vec::new();
    for (number, Segment { model, .. }) in analysis.segments.iter().enumerate() {
        for (&from, rates) in model.communities.iter().zip(&model.rates) {
            let row = |(&to, &rate): (&u32, &f64)| {
                [number.into(), community(Some(from), all), community(Some(to), all), rate.into()]
            };
            rows.extend(model.communities.iter().zip(rates).map(row));
        }
    }
    Table::new("rates", ["segment", "from", "to", "rate"], rows)
}
