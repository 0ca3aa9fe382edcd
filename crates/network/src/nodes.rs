//! Node names and their canonical order.

use std::cmp::Ordering;

/// Distinct node names in natural order, so that the order of an input's rows never matters.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Nodes(Vec<String>);

impl Nodes {
    /// Nodes named `0`…`count - 1`.
    pub fn numbered(count: usize) -> Self {
        Self((0..count).map(|node| node.to_string()).collect())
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
        (Self(sorted), places)
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names, in canonical order.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// The place of the node with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.binary_search_by(|known| natural_order(known, name)).ok()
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
