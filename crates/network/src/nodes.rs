//! Node names, their canonical order, and what the user knows about them.

use std::cmp::Ordering;

use crate::Factor;

/// Distinct node names in natural order, so that the order of an input's rows never matters.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Nodes {
    names: Vec<String>,
    labels: Option<Vec<String>>,
    groups: Option<Factor>,
    sides: Option<Vec<Side>>,
}

/// One of the two sets of a bipartite network. Every tie joins a node of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The sources of an edge list, or the rows of a matrix: users, authors.
    Source,
    /// The targets, or the columns: items, files.
    Target,
}

impl Nodes {
    /// Nodes named `0`…`count - 1`.
    pub fn numbered(count: usize) -> Self {
        Self { names: (0..count).map(|node| node.to_string()).collect(), ..Self::default() }
    }

    /// Sorts the names, and gives the place of each. Equal names are one node.
    pub fn from_names(names: Vec<String>) -> (Self, Vec<u32>) {
        let mut places = vec![0; names.len()];
        let mut numbered: Vec<(usize, String)> = names.into_iter().enumerate().collect();
        numbered.sort_unstable_by(|a, b| natural_order(&a.1, &b.1));
        let mut sorted: Vec<String> = Vec::new();
        for (given, name) in numbered {
            if sorted.last() != Some(&name) {
                sorted.push(name);
            }
            places[given] = sorted.len() as u32 - 1;
        }
        (Self { names: sorted, ..Self::default() }, places)
    }

    /// The same nodes with a label to show for each, in canonical order.
    #[must_use]
    pub fn with_labels(self, labels: Vec<String>) -> Self {
        Self { labels: Some(labels).filter(|labels| *labels != self.names), ..self }
    }

    /// The same nodes with the user's own partition of them.
    #[must_use]
    pub fn with_groups(self, groups: Factor) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// The same nodes as the two sets of a bipartite network.
    #[must_use]
    pub fn with_sides(self, sides: Vec<Side>) -> Self {
        Self { sides: Some(sides), ..self }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The names by which the input knows the nodes, in canonical order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What to call each node in sentences, tables and figures: the user's label, or else its name.
    /// Reading keeps them distinct.
    pub fn labels(&self) -> &[String] {
        self.labels.as_ref().unwrap_or(&self.names)
    }

    /// The user's own partition, with a code for every node.
    pub fn groups(&self) -> Option<&Factor> {
        self.groups.as_ref()
    }

    /// What to call a community: the name of the user's group, or else its number.
    pub fn community_name(&self, community: u32) -> String {
        let group = self.groups().and_then(|groups| groups.levels.get(community as usize));
        group.cloned().unwrap_or_else(|| community.to_string())
    }

    /// Each node's set, if the network is bipartite.
    pub fn sides(&self) -> Option<&[Side]> {
        self.sides.as_deref()
    }

    /// The place of the node with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|known| natural_order(known, name)).ok()
    }

    /// Whether every list has one valid entry for each node.
    pub(crate) fn are_consistent(&self) -> bool {
        self.labels().len() == self.len()
            && self.groups().is_none_or(|groups| groups.fits(self.len()))
            && self.sides().is_none_or(|sides| sides.len() == self.len())
    }
}

/// A total order that compares runs of digits by value: `g2` comes before `g10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn pieces(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| {
            let digits = &piece[piece.iter().take_while(|&&byte| byte == b'0').count()..];
            (if piece[0].is_ascii_digit() { b'0' } else { piece[0] }, digits.len(), digits)
        })
    }
    pieces(a).cmp(pieces(b)).then_with(|| a.cmp(b))
}
