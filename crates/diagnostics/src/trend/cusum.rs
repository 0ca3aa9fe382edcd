//! The default test of trend: the summed squared CUSUM of whitened features, permuted.

use blockshift_embedding::{Embedder, Embedding, Family, Frame, Whitening, squared_distance};
use blockshift_resample::{Arrangement, Cancelled, Run, Statistic, Test, TestOptions};
use faer::Mat;

use super::Evidence;
use crate::geometry::scan_products;

const FAMILIES: usize = Family::ALL.len();

pub(super) fn test(
    embedder: &Embedder,
    frame: &Frame,
    options: &TestOptions,
    run: &Run,
) -> Result<Evidence, Cancelled> {
    let Embedding { families, memory, .. } = embedder.embed(frame, &Family::ALL, Whitening::KeepDrift);
    let statistic = Cusum::<FAMILIES>::new(std::array::from_fn(|family| families[family].gram()));
    let test = Test { statistic: &statistic, observed: &frame.observed(), null: &frame.permutation() };
    let (verdict, _) = test.run(options, run)?;
    let features = Family::ALL[verdict.channel];
    Ok(Evidence { verdict, features, distances: distances(embedder, frame, features), memory })
}

/// The root mean square difference of a feature between cells, on the scale of a single unit.
fn distances(embedder: &Embedder, frame: &Frame, family: Family) -> Mat<f64> {
    let products = scan_products(embedder, frame, &[family]).remove(0);
    let cells = frame.cells.len();
    let units = frame.cells.iter().map(|cell| cell.units.len()).sum::<usize>() as f64 / cells as f64;
    Mat::from_fn(cells, cells, |s, t| {
        // Removing the strata's means leaves less of the noise in some pairs than in others.
        let left = (squared_distance(&frame.projector, s, t) / 2.0).max(0.1);
        (squared_distance(&products.gram, s, t) / (left * units * products.features as f64)).sqrt()
    })
}

/// Products of different cells, centred so that each cell's add up to zero (Székely and Rizzo). A cell's own
/// norm then plays no part, and snapshots that grow noisier are no trend.
fn without_norms(gram: &Mat<f64>) -> Mat<f64> {
    let cells = gram.nrows();
    let margins: Vec<f64> = (0..cells).map(|t| gram.col(t).sum() - gram[(t, t)]).collect();
    let overall = margins.iter().sum::<f64>() / (cells - 1) as f64;
    // What remains of identical or mutually orthogonal cells is rounding error, which must tie.
    let rounding = 1e-5 * gram.diagonal().column_vector().sum() / cells as f64;
    Mat::from_fn(cells, cells, |s, t| {
        let product = gram[(s, t)] - (margins[s] + margins[t] - overall) / (cells - 2) as f64;
        if s != t && product.abs() > rounding { product } else { 0.0 }
    })
}

/// The sum over cuts of the squared sum of the cells before the cut. It is in proportion to the slope of
/// their squared distances on their gaps.
pub(super) struct Cusum<const CHANNELS: usize> {
    /// For each pair of cells, their product in each channel.
    products: Vec<[f64; CHANNELS]>,
}

impl<const CHANNELS: usize> Cusum<CHANNELS> {
    pub fn new(grams: [Mat<f64>; CHANNELS]) -> Self {
        let (cells, grams) = (grams[0].nrows(), grams.each_ref().map(without_norms));
        let products = |pair: usize| grams.each_ref().map(|gram| gram[(pair % cells, pair / cells)]);
        Self { products: (0..cells * cells).map(products).collect() }
    }
}

impl<const CHANNELS: usize> Statistic for Cusum<CHANNELS> {
    type Scratch = ();

    fn weights(&self) -> Vec<f64> {
        vec![1.0; CHANNELS]
    }

    fn score(&self, Arrangement { units, cuts }: &Arrangement, (): &mut (), channels: &mut [f64]) {
        let (mut square, mut passed) = ([0.0; CHANNELS], 0);
        channels.fill(0.0);
        for &cut in cuts {
            for position in passed..cut as usize {
                let products = &self.products[units[position] as usize * units.len()..];
                for &earlier in &units[..position] {
                    square.iter_mut().zip(products[earlier as usize]).for_each(|(sum, term)| *sum += term);
                }
            }
            passed = cut as usize;
            channels.iter_mut().zip(square).for_each(|(sum, square)| *sum += square);
        }
    }
}
