//! The residuals in the segments that were tested, which several later steps ask for again.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::NullModel;
use crate::{BinnedSegment, Component, Residuals, Table, TimeBin};

/// The products of this many bins take half a megabyte. Those of more are not kept.
const MOST_BINS: usize = 128;

/// What is remembered of the models that were derived from one fit.
#[derive(Default)]
pub(super) struct Memo(Mutex<Vec<Entry>>);

struct Entry {
    model: NullModel,
    bins: Vec<TimeBin>,
    products: Vec<Residuals>,
    /// The rows are large, so they last only while they are in use elsewhere.
    tables: Vec<Weak<Table>>,
}

impl NullModel {
    /// Every component's residuals in a segment, from the coarsest to the finest, and for correlations the tangent last.
    pub fn residuals(&self, segment: &BinnedSegment) -> Vec<Residuals> {
        let with_rows = |entry: &Entry| {
            let parts = entry.products.iter().zip(&entry.tables);
            parts.map(|(own, table)| Some(Residuals { table: table.upgrade()?, ..own.clone() })).collect()
        };
        if let Some(known) = self.recall(segment, with_rows) {
            return known;
        }
        let mut residuals = self.counts(segment).into_residuals(&Component::ALL);
        residuals.extend(self.tangent(segment));
        if segment.bins().len() <= MOST_BINS {
            let entry = Entry {
                model: Self { memo: Arc::default(), ..self.clone() },
                bins: segment.bins().to_vec(),
                products: residuals.iter().map(Residuals::without_rows).collect(),
                tables: residuals.iter().map(|own| Arc::downgrade(&own.table)).collect(),
            };
            let mut entries = self.memo.0.lock().unwrap_or_else(PoisonError::into_inner);
            // An entry keeps its model's series alive, so only one model is remembered.
            if entries.first().is_none_or(|first| first.model.is(self)) {
                entries.push(entry);
            }
        }
        residuals
    }

    /// The same without single rows, which takes no time if the segment has been seen before.
    pub fn products(&self, segment: &BinnedSegment) -> Vec<Residuals> {
        let known = self.recall(segment, |entry| Some(entry.products.clone()));
        known.unwrap_or_else(|| self.residuals(segment).iter().map(Residuals::without_rows).collect())
    }

    fn recall<T>(&self, segment: &BinnedSegment, read: impl Fn(&Entry) -> Option<T>) -> Option<T> {
        let entries = self.memo.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.iter().filter(|entry| entry.bins == segment.bins() && entry.model.is(self)).find_map(read)
    }

    /// Whether it gives the same residuals as another, which was derived from the same fit.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.series, &other.series)
            && Arc::ptr_eq(&self.design, &other.design)
            && Arc::ptr_eq(&self.rows, &other.rows)
            && (self.weighing, &self.excluded) == (other.weighing, &other.excluded)
    }
}
