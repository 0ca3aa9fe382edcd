//! The page, the figures and the output folder.

mod events;
mod figures;
mod page;
mod save;

use blockshift::analyze::{Analysis, analyze};
use blockshift::input::Input;
use blockshift::sbm::simulate::Simulation;
use blockshift::{Detector, Outcome, Run};

/// 60 nodes in 12 snapshots, of which 10 change community at snapshot 6.
fn input() -> Input {
    let simulation =
        Simulation::default().nodes(60).k(3).snapshots(12).within(0.5).between(0.05).moves(6, 10);
    simulation.draw(&Run::default()).unwrap().0.into()
}

fn analysis() -> Outcome<Detector, Analysis> {
    analyze(&input(), &Detector::default().permutations(199), &Run::default()).unwrap()
}
