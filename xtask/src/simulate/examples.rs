//! Figures of single runs. Each has a seed taken from its name, so none was picked for its looks.

use anyhow::Result;
use blockshift::Run;
use blockshift::sbm::simulate::Simulation;
use blockshift_linalg::rand_index;
use blockshift_mfm::{Chain, MfmOptions, Network, Prior};
use blockshift_report::figure::{Axis, Style, Trace, colour};

use super::detectors;
use super::liu::plan;
use super::sheet::{Row, Sheet};

const OBSERVED: &str = "observed";
const PERMUTATIONS: usize = 99;
/// Two cuts, and the best of what they leave.
const STEPS: usize = 3;
const CHAINS: u64 = 8;
const SWEEPS: usize = 20;
/// The blocks among which a chain's nodes are scattered at its start.
const FIRST_BLOCKS: usize = 9;

/// The three statistics on one series with one change, among their permutations.
pub fn curves() -> Result<Sheet> {
    let (plan, mut sheet) = (plan(20).redraws(10, 0.2), among_permutations("liu-curves", &[10]));
    let run = Run::default().child(sheet.name);
    let series = plan.draw(&run)?.0;
    for (name, detector) in detectors::ours().into_iter().skip(1) {
        let found = detector.k(plan.k).permutations(PERMUTATIONS).detect(&series, &run)?;
        let (splits, step) = (Vec::from_iter(1..plan.snapshots), &found.bisection[0]);
        sheet.rows.extend(rows(&name, "As published", &splits, &found.curve, &found.permuted_curves));
        sheet.rows.extend(rows(&name, "As tested here", &step.indices, &step.scores, &step.permuted_scores));
    }
    Ok(sheet)
}

/// The steps of the published bisection by the LRT and by ET, on a series with two changes.
pub fn bisection() -> Result<Sheet> {
    let (plan, mut sheet) =
        (plan(24).redraws(8, 0.5).redraws(16, 0.5), among_permutations("liu-bisection", &[8, 16]));
    let run = Run::default().child(sheet.name);
    let series = plan.draw(&run)?.0;
    for (name, detector) in detectors::as_published().into_iter().take(2) {
        let steps = detector.k(plan.k).permutations(PERMUTATIONS).detect(&series, &run)?.bisection;
        for (number, step) in (1..=STEPS).zip(&steps) {
            let test = step.p_value.map_or("not tested".to_owned(), |p_value| format!("p = {p_value:.2}"));
            let panel = format!("Step {number}: {} to {}, {test}", step.start, step.end - 1);
            sheet.rows.extend(rows(&panel, &name, &step.indices, &step.scores, &step.permuted_scores));
        }
    }
    Ok(sheet)
}

fn among_permutations(name: &'static str, changes: &[u8]) -> Sheet {
    Sheet::new(name, "Snapshots before the split").with(|sheet| {
        sheet.changes = changes.iter().copied().map(f64::from).collect();
        sheet.y_axis = |measure| Axis::linear(measure);
        sheet.trace = |method, _, points| match method {
            OBSERVED => Trace::new("", Style::Joined, points).colour(colour::BLUE),
            _ => Trace::new("", Style::Line, points).colour(colour::GREY),
        };
    })
}

/// The observed curve comes last, to be drawn on top.
fn rows(panel: &str, measure: &str, splits: &[usize], observed: &[f64], permuted: &[Vec<f64>]) -> Vec<Row> {
    let permuted =
        permuted.iter().enumerate().map(|(draw, curve)| (format!("permutation {}", draw + 1), &curve[..]));
    let mut rows = Vec::new();
    for (name, curve) in permuted.chain([(OBSERVED.to_owned(), observed)]) {
        rows.extend(
            splits.iter().zip(curve).map(|(&at, &value)| Row::new(panel, measure, &name, at as f64, value)),
        );
    }
    rows
}

/// How fast chains from random partitions reach the planted one, under either prior.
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
            let priors = [(Prior::Mfm, "Rand index, MFM"), (Prior::Crp, "Rand index, CRP")];
            for ((prior, measure), index) in
                priors.into_iter().flat_map(|own| (0..CHAINS).map(move |index| (own, index)))
            {
                let mut chain = Chain::new(&network, prior, FIRST_BLOCKS, run.seed.generator(index));
                for sweep in 0..=SWEEPS {
                    let labels: Vec<u32> = chain.labels().iter().copied().map(u32::from).collect();
                    let (method, agreement) = (format!("chain {}", index + 1), rand_index(&labels, &planted));
                    sheet.rows.push(Row::new(&panel, measure, &method, sweep as f64, agreement));
                    chain.sweep(chain.block_count() + 1);
                }
            }
        }
    }
    sheet.trace = |_, place, points| Trace::new("", Style::Line, points).colour(colour::category(place));
    Ok(sheet)
}
