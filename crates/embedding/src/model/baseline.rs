//! A null model that is fitted once, and then gives the residuals of snapshots that it has not seen.

use std::sync::Arc;

use blockshift_network::Series;
use serde::{Deserialize, Serialize};

use super::NullModel;
use crate::counts::fill;
use crate::link::Link;
use crate::pairs::PairIndex;
use crate::support::Support;
use crate::table::{Amounts, Table, even_starts};
use crate::tally::Tally;
use crate::weighing::Weighing;
use crate::{BinnedSegment, Component, Counts, ModelError, PermutationDesign};

/// Jeffreys' prior count. A later snapshot may have weight where the pooled ones had none.
const PRIOR_COUNT: f32 = 0.5;

/// The communities and pooled weights of a series, without its snapshots.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Baseline {
    weighing: Weighing,
    labels: Vec<u32>,
    k: usize,
    nodes: Vec<u32>,
    pairs: PairIndex,
    pooled: [[Vec<f32>; 2]; 3],
    units: usize,
}

impl Baseline {
    /// Fits the [`NullModel`] of a series.
    pub fn fit(series: &Series) -> Result<Self, ModelError> {
        let model = NullModel::fit(series, PermutationDesign::of_units(series.layout()), None)?;
        let segment = BinnedSegment::new(model.design(), model.design().whole())?;
        let Counts { tables, kept, index, .. } = model.counts(&segment);
        let mut pooled = tables.map(|table| table.pooled);
        let weights = std::mem::replace(&mut pooled[2][0], vec![0.0; index.starts[index.rows()]]);
        kept.into_iter().zip(weights).for_each(|(feature, weight)| pooled[2][0][feature as usize] = weight);
        if model.weighing.link == Link::Log {
            let weights = pooled[..2].iter_mut().flat_map(|[weights, _]| weights);
            weights.for_each(|weight| *weight += PRIOR_COUNT / model.k() as f32);
        }
        Ok(Self {
            weighing: model.weighing,
            labels: model.communities().to_vec(),
            k: model.k(),
            nodes: model.rows().nodes.clone(),
            pairs: PairIndex::clone(&model.rows().pairs),
            pooled,
            units: series.unit_count(),
        })
    }

    /// The number of nodes that it was fitted to.
    pub fn node_count(&self) -> usize {
        self.labels.len()
    }

    /// Where each row of a component's residuals starts, and the last one ends.
    pub fn row_starts(&self, component: Component) -> Vec<usize> {
        let (rows, layers) = (self.nodes.len(), self.weighing.layers());
        match component {
            Component::Total => even_starts(1, 1),
            Component::Degree => even_starts(rows, layers),
            Component::Connectivity => even_starts(1, self.k * layers * self.k),
            Component::Membership => even_starts(rows, layers * self.k),
            Component::Ties => self.pairs.starts.clone(),
            Component::Tangent => even_starts(0, 0),
        }
    }

    /// Every component's Pearson residuals, for a series of one sparse `snapshot` whose first nodes are the baseline's.
    /// Further nodes count in the first community, and have no rows.
    pub fn residuals(&self, snapshot: &Series) -> Result<[Vec<f32>; 5], ModelError> {
        let (weighing, k, layers) = (self.weighing, self.k, self.weighing.layers());
        let design = PermutationDesign::of_units(snapshot.layout());
        let segment = BinnedSegment::new(&design, design.whole())?;
        let mut labels = self.labels.clone();
        labels.resize(snapshot.node_count(), 0);
        let mut tables =
            [even_starts(k, layers * k), self.row_starts(Component::Membership), self.pairs.starts.clone()]
                .map(|starts| Amounts::new(Table::zeros(starts, 1), weighing.link));
        let tally = Tally::new(snapshot, weighing, (&labels, k), (&self.nodes, &self.pairs), &[]);
        fill(&mut tables, &tally, &segment, weighing.link);
        tables.iter_mut().zip(&self.pooled).for_each(|(table, pooled)| table.pooled.clone_from(pooled));
        let counts = Counts {
            segment: &segment,
            link: weighing.link,
            k,
            layers,
            rows: self.nodes.iter().map(|&node| (node, labels[node as usize] as usize)).collect(),
            index: Arc::new(self.pairs.clone()),
            kept: (0..self.pairs.starts[self.pairs.rows()] as u32).collect(),
            shares: vec![1.0 / self.units as f64],
            tables,
        };
        let support = Support::new(&counts, true);
        let tables = counts.into_pearson(&support, &Component::ALL);
        Ok(std::array::from_fn(|component| tables[component].values.col_as_slice(0).to_vec()))
    }
}
