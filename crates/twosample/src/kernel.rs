//! The U-centred products of several rows at a time, laid out so that a permutation only has to add.

use blockshift_linalg::{Gram, dot, vectorised};

use crate::lanes::Lanes;

/// Where the product of two bins is kept.
#[inline(always)]
pub(crate) fn pair(s: u32, t: u32) -> u32 {
    s.max(t) * (s.max(t) + 1) / 2 + s.min(t)
}

/// How products are stored.
pub(crate) trait Product: Copy + Default + Into<f32> {
    /// What a row's largest is stored as.
    const LARGEST: f64;

    fn nearest(value: f64) -> Self;
}

impl Product for f32 {
    const LARGEST: f64 = 1.0;

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

/// Loading the products takes longer than adding them, so those of the many single rows are kept to four digits. Every
/// order of the bins sees the same rounded products, and the test stays exact.
impl Product for i16 {
    const LARGEST: f64 = i16::MAX as f64;

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        // From 2⁵² on, the last bits of a number count wholes.
        (value + (3_u64 << 51) as f64).to_bits() as i16
    }
}

/// The product of every two bins in up to `N` rows.
#[derive(Debug, Clone)]
pub(crate) struct Kernels<const N: usize, T> {
    /// That of two bins is at their [`pair`].
    pub products: Vec<Lanes<N, T>>,
    /// What a stored product of 1 stands for in each row.
    pub units: Lanes<N>,
    /// Each row's mean square of the products of different bins, as they were given.
    pub mean_squares: [f64; N],
}

impl<const N: usize, T> Lanes<N, T>
where
    T: Product,
{
    #[inline(always)]
    pub fn widened(&self) -> Lanes<N> {
        let mut wide = Lanes::ZERO;
        for lane in 0..N {
            wide.0[lane] = self.0[lane].into();
        }
        wide
    }
}

impl<const N: usize, T: Product> Kernels<N, T> {
    /// Each row is given by its products, which are divided by their root mean square.
    pub fn new(bins: usize, rows: impl Iterator<Item = Gram>) -> Self {
        let mut products = vec![Lanes([T::default(); N]); pair(bins as u32, 0) as usize];
        let (mut units, mut mean_squares, mut values) = (Lanes::ZERO, [0.0; N], Vec::new());
        for (lane, gram) in (0..N).zip(rows) {
            values.clear();
            (0..bins).for_each(|t| values.extend_from_slice(&gram.0.col_as_slice(t)[..=t]));
            vectorised(
                #[inline(always)]
                || {
                    mean_squares[lane] = 2.0 * dot(&values, &values) / (bins * (bins - 1)).max(1) as f64;
                    // Sizes are in the order of their bits, whose maximum needs no care for NaN.
                    let largest =
                        f64::from_bits(values.iter().map(|own| own.abs().to_bits()).fold(0, u64::max));
                    if mean_squares[lane] > 0.0 {
                        let scale = T::LARGEST / largest;
                        units.0[lane] = (scale * mean_squares[lane].sqrt()).recip() as f32;
                        products
                            .iter_mut()
                            .zip(&values)
                            .for_each(|(own, value)| own.0[lane] = T::nearest(scale * value));
                    }
                },
            );
        }
        Self { products, units, mean_squares }
    }

    /// Divides each row by the root of another `variance` instead, which is a function of its mean square.
    pub fn standardise(&mut self, variance: impl Fn(f64) -> f64) {
        let factor = |own: f64| if own > 0.0 { (own / variance(own)).sqrt() as f32 } else { 0.0 };
        self.units = self.units.combine(Lanes(self.mean_squares.map(factor)), |a, b| a * b);
    }
}
