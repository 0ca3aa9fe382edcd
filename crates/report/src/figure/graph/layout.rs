//! Where the nodes of a drawing lie: linked ones attract, and all repel. The same ties always give the same places.

use fjadra::{Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};

use crate::figure::axis::extent;

/// Nodes that start beside their community settle within so many steps.
const STEPS: usize = 80;
/// The last step is this much weaker than the first.
const COOLING: f64 = 0.01;
/// The pull to the middle, which keeps small components near.
const GRAVITY: f64 = 0.12;

/// Places within the unit square for so many nodes, which start around a circle in their order.
pub fn positions(nodes: usize, links: impl IntoIterator<Item = (usize, usize)>) -> Vec<[f64; 2]> {
    let start = |node: usize| {
        let (sine, cosine) = (std::f64::consts::TAU * node as f64 / nodes as f64).sin_cos();
        let radius = (nodes as f64).sqrt() * (10.0 + (node % 5) as f64);
        Node::default().position(radius * cosine, radius * sine)
    };
    let mut simulation = SimulationBuilder::default()
        .with_alpha_decay(1.0 - COOLING.powf((STEPS as f64).recip()))
        .build((0..nodes).map(start))
        .add_force("ties", Link::new(links))
        .add_force("repulsion", ManyBody::new().strength(-60.0))
        .add_force("x", PositionX::new().strength(GRAVITY))
        .add_force("y", PositionY::new().strength(GRAVITY));
    simulation.tick(STEPS);
    let places = Vec::from_iter(simulation.positions());
    let ranges = [0, 1].map(|axis| extent(places.iter().map(|place| place[axis])).unwrap_or_default());
    let share = |at: f64, [low, high]: [f64; 2]| if high > low { (at - low) / (high - low) } else { 0.5 };
    places.iter().map(|place| [0, 1].map(|axis| share(place[axis], ranges[axis]))).collect()
}
