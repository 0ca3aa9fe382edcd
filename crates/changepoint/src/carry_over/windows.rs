//! The carry-over across a split: r = √(c(A,C) c(B,D) / (c(A,B) c(C,D))), for windows A, B | C, D and their mean
//! cosines c. A window's own activity and noise cancel in it.

use blockshift_dependence::LONGEST_BURST;
use blockshift_linalg::RunSums;

use crate::candidates::lengths;

/// A median and a spread over fewer splits say too little.
pub(super) const LEAST_SPLITS: usize = 5;
/// A segment holds at least this many windows, so that most splits of a width lie clear of any one jump.
const LEAST_WINDOWS: usize = 8;

/// Four windows of one width around a split.
#[derive(Debug, Clone, Copy)]
pub(super) struct Windows {
    pub at: usize,
    pub width: usize,
}

impl Windows {
    /// Those that fit in so many bins, by width.
    pub fn all(bins: usize) -> Vec<Self> {
        let widths = lengths(1).take_while(|width| LEAST_WINDOWS * width <= bins);
        widths.flat_map(|width| (2 * width..=bins - 2 * width).map(move |at| Self { at, width })).collect()
    }

    /// The products AC and BD, which reach across the split, and AB and CD, which do not.
    pub fn products(self, cosines: &RunSums) -> [f64; 4] {
        self.products_between(self.at, self.at, cosines)
    }

    /// The same where B ends at one bin and C starts at another.
    fn products_between(self, end: usize, start: usize, cosines: &RunSums) -> [f64; 4] {
        let [a, b, c, d] = [end - 2 * self.width, end - self.width, start, start + self.width]
            .map(|own| own..own + self.width);
        [(&a, &c), (&b, &d), (&a, &b), (&c, &d)].map(|(first, second)| cosines.product(first, second))
    }

    pub fn carry_over(self, cosines: &RunSums) -> f64 {
        let [ac, bd, ab, cd] = self.products(cosines);
        (ac * bd / (ab * cd)).sqrt()
    }

    /// How much each product adds to the loss, `usual` − r, when the roots are linearised.
    pub fn slopes(self, cosines: &RunSums, usual: f64) -> [f64; 4] {
        let ([ac, bd, ab, cd], own) = (self.products(cosines), self.carry_over(cosines));
        [-own / ac, -own / bd, usual / ab, usual / cd].map(|slope| slope / 2.0)
    }

    /// Whether half the loss is back when either side is moved away by up to a burst's length.
    pub fn is_undone(self, cosines: &RunSums, usual: f64, bins: usize) -> bool {
        let halfway = self.carry_over(cosines).midpoint(usual);
        let earlier = (1..=LONGEST_BURST.min(self.at - 2 * self.width)).map(|by| (self.at - by, self.at));
        let later =
            (1..=LONGEST_BURST.min(bins - self.at - 2 * self.width)).map(|by| (self.at, self.at + by));
        earlier
            .chain(later)
            .map(|(end, start)| self.products_between(end, start, cosines))
            .any(|[ac, bd, ab, cd]| ac * bd > halfway.powi(2) * ab * cd)
    }

    /// The time from B to C, as a multiple of what it is without missing snapshots.
    pub fn distance(self, gaps: &[f64]) -> f64 {
        let time = |bin: usize| gaps[bin..bin + self.width].iter().sum::<f64>();
        (self.at - self.width..self.at).map(time).sum::<f64>() / self.width.pow(2) as f64
    }
}
