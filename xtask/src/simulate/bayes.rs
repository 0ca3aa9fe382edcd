//! Geng, Bhattacharya and Pati's table: how often the number of communities is right.

use anyhow::Result;
use blockshift::network::Snapshot;
use blockshift::sbm::simulate::{Simulation, Truth};
use blockshift::{Run, Series};
use blockshift_linalg::rand_index;
use blockshift_mfm::{self as mfm, Chain, Estimate, Fit, MfmOptions, Network, Prior};
use blockshift_report::figure::{Axis, Style, Trace, colour};
use blockshift_sbm::count;
use rand::RngExt;

use super::experiment::{Design, Experiment, Procedure, Sample};
use super::journal::Reading;
use super::sheet::{Row, Sheet};

const NODES: usize = 100;
/// The number of communities, and the rate within them.
const SETTINGS: [(usize, f64); 4] = [(2, 0.5), (2, 0.24), (3, 0.5), (3, 0.33)];
const PANELS: [&str; 2] = ["Well specified", "30% of nodes weighted 0.7"];
const QUIET_NODES: usize = 30;
const QUIET_WEIGHT: f64 = 0.7;
/// Far above any count that these designs give.
const MOST_COMMUNITIES: usize = 10;
const RIGHT_K: &str = "Right K";
const RAND: &str = "Rand index, if K is right";
/// The measures of the histograms start so, and the last one holds all larger counts too.
const ESTIMATE: &str = "Estimate ";
const LARGEST_SHOWN: usize = 5;
/// The sweeps that the authors' script discards and keeps, and the blocks that it starts from.
const SHORT_CHAIN: (usize, usize, usize) = (50, 50, 9);

/// The paper's figures, for each panel and setting. NaN is where it gives none.
const PUBLISHED: [(&str, &str, [[f64; 4]; 2]); 5] = [
    ("published MFM", RIGHT_K, [[0.99, 0.97, 1.00, 0.97], [0.90, 0.93, 0.96, 0.93]]),
    ("published MFM", RAND, [[1.00, 0.84, 1.00, 0.93], [1.00, 0.80, 0.99, 0.88]]),
    ("published LEM", RIGHT_K, [[1.00, 0.35, 0.67, 0.85], [1.00, 0.21, 0.75, 0.78]]),
    ("published Louvain", RIGHT_K, [[1.00, f64::NAN, 1.00, 0.78], [0.99, f64::NAN, 1.00, 0.47]]),
    ("published B-SBM", RIGHT_K, [[1.00, 0.61, 0.91, 0.54], [0.89, 0.54, 0.87, 0.38]]),
];

pub fn experiment() -> Experiment {
    let mut designs = Vec::new();
    for (panel, weighted) in PANELS.into_iter().zip([false, true]) {
        for (place, (k, within)) in SETTINGS.into_iter().enumerate() {
            let plan = Simulation::default().nodes(NODES).k(k).within(within).snapshots(1);
            let design = Design::new(panel, place as f64, plan);
            designs.push(if weighted { design.drawn_by(quietened) } else { design });
        }
    }
    let procedures = vec![
        Procedure::new("MFM", |sample| {
            let fit = mfm::fit(&sample.series, &MfmOptions::default(), &sample.run)?;
            let default = judge("default", &fit.communities, &fit, sample);
            Ok([default, judge("plain", &fit.blocks, &fit, sample)].concat())
        }),
        Procedure::new("CRP", |sample| {
            let options = MfmOptions { prior: Prior::Crp, ..MfmOptions::default() };
            let fit = mfm::fit(&sample.series, &options, &sample.run)?;
            Ok(judge("CRP", &fit.blocks, &fit, sample))
        }),
        Procedure::new("short chain", |sample| Ok(counted("short chain", short_chain(sample)?, sample))),
        counter("Bethe Hessian", count::bethe_hessian_unweighted),
        counter("non-backtracking", count::non_backtracking),
    ];
    Experiment { sheet: sheet(), designs, procedures }
}

fn sheet() -> Sheet {
    let mut sheet = Sheet::new("mfm", "Setting: K, within");
    sheet.x_axis = |title| Axis::labelled(title, SETTINGS.map(|(k, within)| format!("{k}, {within}")));
    // The comparators' published figures would crowd the chart, and are only in the table.
    sheet.trace = |method, place, points| match method {
        "published MFM" => Trace::new(method, Style::Rings, points).colour(colour::INK),
        _ if method.starts_with("published") => Trace::new(method, Style::Rings, points.into_iter().take(0)),
        _ => Trace::new(method, Style::Bars, points).colour(colour::category(place)),
    };
    for (method, measure, values) in PUBLISHED {
        for (panel, values) in PANELS.into_iter().zip(values) {
            let given = values.into_iter().enumerate().filter(|(_, value)| !value.is_nan());
            sheet
                .rows
                .extend(given.map(|(place, value)| Row::new(panel, measure, method, place as f64, value)));
        }
    }
    sheet
}

/// Keeps each edge with the product of its ends' weights. Labels are shuffled, so the first nodes are a random few.
fn quietened(plan: &Simulation, run: &Run) -> Result<(Series, Truth)> {
    let (series, truth) = plan.draw(run)?;
    let weight = |node: u32| if (node as usize) < QUIET_NODES { QUIET_WEIGHT } else { 1.0 };
    let (mut edges, mut rng) = (Vec::new(), run.child("quiet").seed.generator(0));
    series.unit(0).for_each_edge(false, |edge| edges.push(edge));
    edges.retain(|edge| rng.random_bool(weight(edge.source) * weight(edge.target)));
    let units = vec![Snapshot::from_edges(edges, false)];
    Ok((Series::new(series.nodes().clone(), units, series.layout().clone(), false)?, truth))
}

fn judge(method: &str, estimate: &Estimate, fit: &Fit, sample: &Sample) -> Vec<Reading> {
    let planted: Vec<u32> = fit.nodes.iter().map(|&node| sample.truth.labels[0][node as usize]).collect();
    let mut readings = counted(method, estimate.count, sample);
    let rand = Reading::new(method, RAND, rand_index(&estimate.labels, &planted));
    readings.extend((estimate.count == sample.k).then_some(rand));
    readings
}

fn counted(method: &str, count: usize, sample: &Sample) -> Vec<Reading> {
    let bar = |k: usize| Reading::new(method, &format!("{ESTIMATE}{k}"), count.clamp(1, LARGEST_SHOWN) == k);
    [Reading::new(method, RIGHT_K, count == sample.k)]
        .into_iter()
        .chain((1..=LARGEST_SHOWN).map(bar))
        .collect()
}

fn counter(name: &'static str, count: fn(&Series, &[usize], usize) -> usize) -> Procedure {
    Procedure::new(name, move |sample| {
        Ok(counted(name, count(&sample.series, &[0], MOST_COMMUNITIES), sample))
    })
}

/// The most frequent number of blocks in one chain that moves single nodes only, and is as short as the authors'.
fn short_chain(sample: &Sample) -> Result<usize> {
    let (network, (discarded, kept, blocks)) =
        (Network::new(&sample.series, &MfmOptions::default())?, SHORT_CHAIN);
    let mut chain = Chain::new(&network, Prior::Mfm, blocks, sample.run.seed.generator(0));
    let mut visits = [0; mfm::MOST_BLOCKS + 1];
    for sweep in 0..discarded + kept {
        chain.gibbs_sweep();
        visits[chain.block_count()] += usize::from(sweep >= discarded);
    }
    Ok((0..visits.len()).rev().max_by_key(|&count| visits[count]).unwrap_or(0))
}

/// Takes the shares of each estimate of K out of the experiment's sheet, into one of their own.
pub fn histograms(sheet: &mut Sheet) -> Sheet {
    let mut histograms = Sheet::new("mfm-histograms", "Estimated K; the last is 5 or more");
    for mut row in sheet.rows.extract_if(.., |row| row.measure.starts_with(ESTIMATE)) {
        let (k, within) = SETTINGS[row.x as usize];
        row.panel = format!("K = {k}, {within}{}", if row.panel == PANELS[0] { "" } else { ", weighted" });
        row.x = row.measure[ESTIMATE.len()..].parse().expect("the measure ends in a count");
        row.measure = "Share".to_owned();
        histograms.rows.push(row);
    }
    histograms.trace = sheet.trace;
    histograms
}
