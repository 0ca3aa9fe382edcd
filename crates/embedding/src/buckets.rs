//! The pooled block model, with each community dealt into a few buckets.

use std::ops::Range;

use blockshift_resample::members;

/// Enough to notice new partners within a community, and few enough to keep a node's features short.
const BUCKETS: usize = 32;

/// A partition of the nodes into communities, and of the communities into buckets.
#[derive(Debug, Clone)]
pub(crate) struct Buckets {
    pub community_of: Vec<u32>,
    pub bucket_of: Vec<u32>,
    /// Each community's buckets.
    pub ranges: Vec<Range<usize>>,
}

impl Buckets {
    /// Deals each community's nodes out by degree, so that its buckets weigh about the same.
    pub fn deal(labels: &[u32], degrees: &[f64]) -> Self {
        Self::with_counts(labels, degrees, |size| (BUCKETS * size / labels.len()).max(2).min(size))
    }

    /// One bucket per community.
    pub fn whole(labels: &[u32]) -> Self {
        Self::with_counts(labels, &vec![0.0; labels.len()], |_| 1)
    }

    fn with_counts(labels: &[u32], degrees: &[f64], count: impl Fn(usize) -> usize) -> Self {
        let mut buckets = Self {
            community_of: vec![0; labels.len()],
            bucket_of: vec![0; labels.len()],
            ranges: Vec::new(),
        };
        for (community, mut nodes) in members(labels).into_iter().enumerate() {
            let range = buckets.count()..buckets.count() + count(nodes.len());
            nodes.sort_by(|&a, &b| degrees[b].total_cmp(&degrees[a]));
            for (node, bucket) in nodes.into_iter().zip(range.clone().cycle()) {
                (buckets.community_of[node], buckets.bucket_of[node]) = (community as u32, bucket as u32);
            }
            buckets.ranges.push(range);
        }
        buckets
    }

    pub fn count(&self) -> usize {
        self.ranges.last().map_or(0, |range| range.end)
    }
}
