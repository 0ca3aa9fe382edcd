//! Figures of single runs. Each has a seed taken from its name, so none was picked for its looks.

use anyhow::Result;
use blockshift::Run;
use blockshift::changepoint::published::{Form, Published, Settings, Split};
use blockshift::linalg::rand_index;
use blockshift::mfm::{Chain, MfmOptions, Network, Prior};
use blockshift::sbm::simulate::Simulation;
use blockshift_report::figure::{Axis, Style, Trace, colour};
use rand::seq::SliceRandom;

use super::liu::{in_order, plan};
use super::sheet::{Row, Sheet};

const SPLIT: &str = "Snapshots before the split";
const PERMUTED_CURVES: usize = 19;
const CHAINS: u64 = 8;
const SWEEPS: usize = 20;
/// The blocks among which a chain's nodes are scattered at its start.
const FIRST_BLOCKS: usize = 9;

/// The three published statistics on one series with one change.
pub fn curves() -> Result<Sheet> {
    let mut sheet = Sheet::new("liu-curves", SPLIT);
    let (plan, run) = (plan(20).redraws(10, 0.2), Run::default().child(sheet.name));
    let (series, truth) = plan.draw(&run)?;
    let splits = splits(0, plan.snapshots);
    for (name, form) in [("LRT", Form::Likelihood), ("ET", Form::Eigen), ("NCPD", Form::Ncpd)] {
        let published = Published::new(&series, Settings::new(form, plan.k));
        for (split, score) in splits.iter().zip(published.score(&in_order(&series), &splits)) {
            let values = [("As published", score.published), ("As tested here", score.weighted)];
            sheet
                .rows
                .extend(values.map(|(measure, value)| Row::new(name, measure, name, split.at as f64, value)));
        }
    }
    sheet.y_axis = |measure| Axis::linear(measure);
    sheet.changes = truth.change_points.iter().map(|&at| at as f64).collect();
    Ok(sheet)
}

/// The LRT's curve on each segment at each step of a bisection, beside curves with that segment permuted.
pub fn bisection() -> Result<Sheet> {
    let mut sheet = Sheet::new("liu-bisection", SPLIT);
    let (plan, run) = (plan(24).redraws(8, 0.2).redraws(16, 0.2), Run::default().child(sheet.name));
    let (series, truth) = plan.draw(&run)?;
    let published = Published::new(&series, Settings::new(Form::Likelihood, plan.k));
    let (observed, mut rng) = (in_order(&series), run.seed.generator(0));
    let taken = super::liu::bisect(&published, Form::Likelihood, &observed, truth.change_points.len());
    for step in 0..=taken.len() {
        let mut edges: Vec<usize> =
            taken[..step].iter().map(|split| split.at).chain([0, observed.len()]).collect();
        edges.sort_unstable();
        for (&start, &end) in edges.iter().zip(&edges[1..]) {
            let splits = splits(start, end);
            // The observed curve comes last, to be drawn on top.
            for curve in (0..=PERMUTED_CURVES).rev() {
                let (mut order, mut name) = (observed.clone(), "observed".to_owned());
                if curve > 0 {
                    order[start..end].shuffle(&mut rng);
                    name = format!("permutation {curve}");
                }
                let (panel, method) = (format!("Step {}", step + 1), format!("{name} of {start} to {end}"));
                for (split, score) in splits.iter().zip(published.score(&order, &splits)) {
                    sheet.rows.push(Row::new(&panel, "LRT", &method, split.at as f64, score.published));
                }
            }
        }
    }
    sheet.y_axis = |measure| Axis::linear(measure);
    sheet.trace = |method, _, points| match method.starts_with("observed") {
        true => Trace::new("", Style::Joined, points).colour(colour::BLUE),
        false => Trace::new("", Style::Line, points).colour(colour::GREY),
    };
    sheet.changes = truth.change_points.iter().map(|&at| at as f64).collect();
    Ok(sheet)
}

fn splits(start: usize, end: usize) -> Vec<Split> {
    (start + 1..end).map(|at| Split { start, at, end }).collect()
}

/// How fast chains from random partitions reach the planted one.
pub fn mixing() -> Result<Sheet> {
    let mut sheet = Sheet::new("mfm-mixing", "Sweeps");
    for (nodes, k) in [(100, 3), (200, 5)] {
        for (balance, shares) in
            [("balanced", Vec::new()), ("unbalanced", (2..k + 2).map(f64::from).collect())]
        {
            let panel = format!("{nodes} nodes, {k} groups, {balance}");
            let run = Run::default().child(sheet.name).child(&panel);
            let plan =
                Simulation::default().nodes(nodes).k(k as usize).shares(shares).within(0.5).snapshots(1);
            let (series, truth) = plan.draw(&run)?;
            let network = Network::new(&series, &MfmOptions::default())?;
            let planted: Vec<u32> =
                network.nodes().iter().map(|&node| truth.labels[0][node as usize]).collect();
            for index in 0..CHAINS {
                let mut chain = Chain::new(&network, Prior::Mfm, FIRST_BLOCKS, run.seed.generator(index));
                for sweep in 0..=SWEEPS {
                    let labels: Vec<u32> = chain.labels().iter().copied().map(u32::from).collect();
                    let (method, agreement) = (format!("chain {}", index + 1), rand_index(&labels, &planted));
                    sheet.rows.push(Row::new(&panel, "Rand index", &method, sweep as f64, agreement));
                    chain.sweep(chain.block_count() + 1);
                }
            }
        }
    }
    sheet.trace = |_, place, points| Trace::new("", Style::Line, points).colour(colour::category(place));
    Ok(sheet)
}
