//! What can change, and the components of the residuals that see it.

use serde::{Deserialize, Serialize};

/// A kind of change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// How much the whole network, or single nodes, interact
    Activity,
    /// How strongly communities are tied, within and between
    Connectivity,
    /// Which community a node belongs to
    Membership,
    /// Who is tied to whom, within the same communities
    Ties,
}

impl Kind {
    /// Every kind, from the coarsest to the finest.
    pub const ALL: [Self; 4] = [Self::Activity, Self::Connectivity, Self::Membership, Self::Ties];

    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Activity => "activity",
            Self::Connectivity => "connectivity",
            Self::Membership => "membership",
            Self::Ties => "ties",
        }
    }
}

/// A component of a network's residuals. Each is conditioned on the coarser ones, which keeps the kinds apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Component {
    /// The total weight.
    Total,
    /// Each node's weight, given the total.
    Degree,
    /// The weight in each pair of communities, given the communities' totals.
    Connectivity,
    /// Each node's weight towards each community, given its degree and the block table.
    Membership,
    /// Each node's weight towards each partner, given its weight towards that partner's community.
    Ties,
    /// The whole of a correlation network, whitened by the pooled one. It is conditioned on nothing, and sees every kind.
    Tangent,
}

impl Component {
    /// Every component that all networks have, from the coarsest to the finest.
    pub const ALL: [Self; 5] = [Self::Total, Self::Degree, Self::Connectivity, Self::Membership, Self::Ties];

    /// The kind of change it sees.
    pub fn kind(self) -> Kind {
        match self {
            Self::Total | Self::Degree => Kind::Activity,
            Self::Connectivity => Kind::Connectivity,
            Self::Membership => Kind::Membership,
            Self::Ties | Self::Tangent => Kind::Ties,
        }
    }

    /// Whether it has a row for each node.
    pub fn is_per_node(self) -> bool {
        !matches!(self, Self::Total | Self::Connectivity | Self::Tangent)
    }

    /// Its weight beside the others in a test. The tangent stands for all kinds, and gets a third of the whole.
    pub fn weight(self) -> f64 {
        if self == Self::Tangent { Self::ALL.len() as f64 / 2.0 } else { 1.0 }
    }

    /// The components that see any of these kinds, or all of them if none is given.
    pub fn seeing(kinds: &[Kind]) -> Vec<Self> {
        Self::ALL
            .into_iter()
            .filter(|component| kinds.is_empty() || kinds.contains(&component.kind()))
            .collect()
    }

    /// Whether a test of some `components` looks at it. The tangent cannot tell the kinds apart, and comes only with all.
    pub fn is_among(self, components: &[Self]) -> bool {
        components.contains(&self) || components == Self::ALL
    }

    /// The component whose noise adds up to this one's.
    pub fn finer(self) -> Option<Self> {
        match self {
            Self::Total => Some(Self::Degree),
            Self::Connectivity => Some(Self::Membership),
            Self::Degree | Self::Membership => Some(Self::Ties),
            Self::Ties | Self::Tangent => None,
        }
    }
}
