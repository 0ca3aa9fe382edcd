//! The strengths of single nodes over time.

use blockshift_design::TimeBin;
use blockshift_network::{Series, volumes};
use serde::{Deserialize, Serialize};

use crate::strengths::{Strength, strengths};

/// Which of a node's ties count, in a directed network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Those that it sends.
    Out,
    /// Those that it receives.
    In,
}

/// A node, with a direction if the network has any.
pub type Role = (usize, Option<Direction>);

/// Every node's strength, with signs ignored, in every unit of a series that is kept as its ties.
pub struct Histories {
    strengths: Vec<Vec<Strength>>,
    directions: &'static [Option<Direction>],
    nodes: usize,
    /// Each unit's total weight.
    pub volumes: Vec<f64>,
}

impl Histories {
    /// Takes one pass over the edges.
    pub fn new(series: &Series) -> Self {
        Self {
            strengths: strengths(series, &Vec::from_iter(0..series.unit_count())),
            directions: if series.is_directed() {
                &[Some(Direction::Out), Some(Direction::In)]
            } else {
                &[None]
            },
            nodes: series.node_count(),
            volumes: volumes(series),
        }
    }

    /// Every node in every direction.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        (0..self.nodes).flat_map(|node| self.directions.iter().map(move |&direction| (node, direction)))
    }

    /// About the least weight that a tie has.
    pub fn quantum(&self) -> f64 {
        let means = self.strengths.iter().flatten().map(|own| own.weight() / own.ties as f32);
        means.fold(f32::MAX, f32::min).into()
    }

    /// The strength of each of some `roles` in every unit.
    pub fn of(&self, roles: &[Role]) -> Vec<Vec<f64>> {
        let mut rows = vec![usize::MAX; self.nodes * self.directions.len()];
        for (row, &(node, direction)) in roles.iter().enumerate() {
            rows[node * self.directions.len() + usize::from(direction == Some(Direction::In))] = row;
        }
        let mut all = vec![vec![0.0; self.strengths.len()]; roles.len()];
        let weights =
            (0..self.strengths.len()).flat_map(|unit| self.weights(unit).map(move |own| (unit, own)));
        for (unit, (role, weight)) in weights.filter(|(_, own)| rows[own.0] < roles.len()) {
            all[rows[role]][unit] = weight;
        }
        all
    }

    /// The roles that have any tie, by how far their strengths in some `bins` are from a fixed share of the volume, in
    /// Hellinger's distance. The furthest come first.
    pub fn by_variation(&self, bins: &[TimeBin]) -> Vec<Role> {
        let roles = self.nodes * self.directions.len();
        let (mut sums, mut roots, mut in_bin) = (vec![0.0; roles], vec![0.0; roles], vec![0.0; roles]);
        let mut total = 0.0;
        for bin in bins {
            let weights = || bin.units.iter().flat_map(|&unit| self.weights(unit));
            let volume: f64 = bin.units.iter().map(|&unit| self.volumes[unit]).sum();
            total += volume;
            weights().for_each(|(role, weight)| in_bin[role] += weight);
            for (role, _) in weights() {
                let weight = std::mem::take(&mut in_bin[role]);
                (sums[role], roots[role]) = (sums[role] + weight, roots[role] + (weight * volume).sqrt());
            }
        }
        let distances = sums.iter().zip(roots).map(|(sum, roots)| sum - roots * (sum / total).sqrt());
        let mut ranked = Vec::from_iter(
            self.roles().zip(distances).zip(&sums).filter(|own| *own.1 > 0.0).map(|own| own.0),
        );
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().map(|(role, _)| role).collect()
    }

    /// The weights in a unit, with their roles numbered node by node.
    fn weights(&self, unit: usize) -> impl Iterator<Item = (usize, f64)> {
        self.strengths[unit].iter().flat_map(|own| {
            let weight = |direction: &Option<Direction>| match direction {
                Some(Direction::Out) => own.sent,
                Some(Direction::In) => own.received,
                None => own.weight(),
            };
            (own.node as usize * self.directions.len()..)
                .zip(self.directions.iter().map(weight).map(f64::from))
        })
    }
}
