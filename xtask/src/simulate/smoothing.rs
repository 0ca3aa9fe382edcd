//! PisCES against clustering each snapshot alone.

use blockshift::sbm::simulate::Simulation;
use blockshift_linalg::adjusted_rand_index;
use blockshift_pisces::{PiscesOptions, cluster};
use blockshift_report::figure::Axis;

use super::experiment::{Design, Experiment, Procedure};
use super::journal::Reading;
use super::sheet::Sheet;

/// From where one snapshot says little about its communities to where it nearly gives them away.
const RATES_WITHIN: [f64; 3] = [0.2, 0.25, 0.3];
const DRIFTS: [f64; 4] = [0.0, 0.05, 0.2, 0.5];
const SNAPSHOTS: usize = 12;

pub fn experiment() -> Experiment {
    let design = |within: f64, drift: f64| {
        let plan = Simulation::default().snapshots(SNAPSHOTS).within(within).drift(drift);
        Design::new(format!("{within} within"), drift, plan)
    };
    Experiment {
        sheet: Sheet::new("pisces", "Share redrawn per snapshot").with(|sheet| sheet.x_axis = Axis::linear),
        designs: RATES_WITHIN
            .into_iter()
            .flat_map(|within| DRIFTS.map(|drift| design(within, drift)))
            .collect(),
        procedures: vec![
            agreement("PisCES", PiscesOptions::default()),
            agreement("each alone", PiscesOptions::default().smoothing(0.0)),
        ],
    }
}

fn agreement(name: &'static str, options: PiscesOptions) -> Procedure {
    Procedure::new(name, move |sample| {
        let found = cluster(&sample.series, &options.k(sample.k), &sample.run)?.labels;
        let index = |(found, planted): (&Vec<Option<u32>>, &Vec<u32>)| {
            let found: Vec<u32> = found.iter().map(|label| label.map_or(0, |label| label + 1)).collect();
            adjusted_rand_index(&found, planted)
        };
        let total: f64 = found.iter().zip(&sample.truth.labels).map(index).sum();
        Ok(vec![Reading::new(name, "Adjusted Rand index", total / found.len() as f64)])
    })
}
