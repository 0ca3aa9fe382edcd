//! The same sums for measurements: correlations that are kept as their samples, and the pairs behind each sum.

use blockshift_linalg::dense::{multiply_add, product};
use faer::{Mat, MatMut};

use super::{Sums, Tally};

impl Tally<'_> {
    /// Summing the samples by community first avoids forming the correlation matrix.
    pub(super) fn add_correlations(&self, factor: &Mat<f32>, Sums { blocks, communities, pairs }: &mut Sums) {
        let (mut by_community, mut loops) =
            (Mat::<f32>::zeros(self.k, factor.ncols()), vec![0.0; factor.nrows()]);
        for sample in 0..factor.ncols() {
            let sums = by_community.col_as_slice_mut(sample);
            for ((slot, own), value) in self.slots.iter().zip(&mut loops).zip(factor.col_as_slice(sample)) {
                if slot.is_counted {
                    sums[usize::from(slot.community)] += value;
                    *own += value * value;
                }
            }
        }
        let rows = self.counted_rows(factor, self.nodes);
        let add = |out: &mut [f32], columns: &Mat<f32>, rows: faer::MatRef<f32>| {
            let out = MatMut::from_column_major_slice_mut(out, columns.nrows(), rows.nrows());
            multiply_add(out, columns.as_ref(), rows.transpose(), 1.0);
        };
        add(communities, &by_community, rows.as_ref());
        let totals = product(by_community.as_ref(), by_community.transpose());
        blocks.iter_mut().enumerate().for_each(|(at, sum)| *sum += totals[(at / self.k, at % self.k)]);
        if self.pairs.rows() > 0 {
            add(pairs, &self.counted_rows(factor, self.pairs.partners()), rows.subrows(0, self.pairs.rows()));
        }
        for (node, (slot, own)) in self.slots.iter().zip(loops).enumerate().filter(|(_, (_, own))| *own > 0.0)
        {
            let (row, community) = (slot.row as usize, usize::from(slot.community));
            blocks[community * self.k + community] -= own;
            if row < self.nodes.len() {
                communities[row * self.k + community] -= own;
            }
            if row < self.pairs.rows() {
                pairs[self.pairs.feature(row, node, 0)] = 0.0;
            }
        }
    }

    /// Some rows of a factor, with zeros for the excluded nodes.
    fn counted_rows(&self, factor: &Mat<f32>, nodes: &[u32]) -> Mat<f32> {
        let kept: Vec<f32> =
            nodes.iter().map(|&node| f32::from(self.slots[node as usize].is_counted)).collect();
        let mut rows = Mat::zeros(nodes.len(), factor.ncols());
        for sample in 0..factor.ncols() {
            let (values, out) = (factor.col_as_slice(sample), rows.col_as_slice_mut(sample));
            out.iter_mut()
                .zip(nodes)
                .zip(&kept)
                .for_each(|((out, &node), kept)| *out = kept * values[node as usize]);
        }
        rows
    }

    /// The pairs of present nodes behind each sum. Within a bin, nodes are taken to be absent independently.
    pub fn count_pairs(&self, units: &[usize], Sums { blocks, communities, pairs }: &mut Sums) {
        let (k, columns, count) = (self.k, self.weighing.layers() * self.k, units.len() as f32);
        let mut shares = vec![0.0; self.slots.len()];
        for &unit in units {
            let here = self.series.presence(&[unit]).into_iter().zip(&self.slots);
            shares
                .iter_mut()
                .zip(here)
                .for_each(|(share, (here, slot))| *share += f32::from(here && slot.is_counted) / count);
        }
        let mut sizes = vec![0.0; k];
        let counted = || self.slots.iter().zip(&shares).filter(|(_, share)| **share > 0.0);
        counted().for_each(|(slot, share)| sizes[usize::from(slot.community)] += share);
        for (slot, &share) in counted() {
            let (row, own) = (slot.row as usize, usize::from(slot.community));
            for column in 0..columns {
                let others =
                    count * share * (sizes[column % k] - if column % k == own { share } else { 0.0 });
                blocks[own * columns + column] += others;
                if row < self.nodes.len() {
                    communities[row * columns + column] = others;
                }
            }
        }
        let of_partners: Vec<f32> =
            self.pairs.partners().iter().map(|&node| count * shares[node as usize]).collect();
        let width = self.weighing.layers() * of_partners.len();
        for (row, (out, &node)) in pairs.chunks_exact_mut(width.max(1)).zip(self.nodes).enumerate() {
            for (layer, out) in out.chunks_exact_mut(of_partners.len()).enumerate() {
                out.iter_mut()
                    .zip(&of_partners)
                    .for_each(|(out, other)| *out = shares[node as usize] * other);
                out[self.pairs.feature(row, node as usize, layer) % of_partners.len()] = 0.0;
            }
        }
    }
}
