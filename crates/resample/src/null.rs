//! Ways to rearrange units that leave their joint distribution unchanged if nothing happened.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Generator;

/// An order of units, and where it may be split.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arrangement {
    /// The unit at each position. A bootstrap repeats some.
    pub units: Vec<u32>,
    /// The positions that may start a new regime, increasing. Tied times have none between them.
    pub cuts: Vec<u32>,
}

impl Arrangement {
    /// The units as observed, with these cuts.
    pub fn in_order(units: usize, cuts: Vec<u32>) -> Self {
        Self { units: (0..units as u32).collect(), cuts }
    }
}

/// A resampling scheme.
pub trait Null: Sync {
    /// Turns `arrangement`, which arrives as observed, into a random one.
    fn rearrange(&self, arrangement: &mut Arrangement, generator: &mut Generator);
}

/// Permutes units freely within each stratum. The cuts stay, so tied times are never split.
#[derive(Debug, Clone)]
pub struct Permutation {
    strata: Vec<Vec<usize>>,
}

impl Permutation {
    /// Any unit may take any position.
    pub fn free(units: usize) -> Self {
        Self { strata: vec![(0..units).collect()] }
    }

    /// A unit may only take a position of its own stratum.
    pub fn within(stratum_of: &[u32]) -> Self {
        Self { strata: members(stratum_of) }
    }
}

impl Null for Permutation {
    fn rearrange(&self, arrangement: &mut Arrangement, generator: &mut Generator) {
        for positions in &self.strata {
            for last in 1..positions.len() {
                arrangement.units.swap(positions[last], positions[generator.random_range(0..=last)]);
            }
        }
    }
}

/// Permutes blocks of consecutive units, which keeps most dependence shorter than a block.
#[derive(Debug, Clone, Copy)]
pub struct BlockPermutation {
    /// Units per block; the last may have fewer.
    pub length: usize,
}

impl Null for BlockPermutation {
    fn rearrange(&self, arrangement: &mut Arrangement, generator: &mut Generator) {
        let mut blocks: Vec<&[u32]> = arrangement.units.chunks(self.length.max(1)).collect();
        blocks.shuffle(generator);
        arrangement.units = blocks.concat();
    }
}

/// Politis and Romano's stationary bootstrap: stretches of geometric length, wrapping around the end.
#[derive(Debug, Clone, Copy)]
pub struct StationaryBootstrap {
    /// The mean length of a stretch.
    pub length: f64,
}

impl Null for StationaryBootstrap {
    fn rearrange(&self, arrangement: &mut Arrangement, generator: &mut Generator) {
        let observed = arrangement.units.clone();
        let mut next = 0;
        for (position, unit) in arrangement.units.iter_mut().enumerate() {
            if position == 0 || generator.random::<f64>() * self.length < 1.0 {
                next = generator.random_range(0..observed.len());
            }
            *unit = observed[next];
            next = (next + 1) % observed.len();
        }
    }
}

/// Moves whole subjects: they trade their first times within a stratum, and keep the gaps between visits.
#[derive(Debug, Clone)]
pub struct SubjectPermutation {
    subject_of: Vec<u32>,
    since_first: Vec<f64>,
    first_times: Vec<f64>,
    subjects: Permutation,
}

impl SubjectPermutation {
    /// From each unit's time, subject and stratum, in time order. A subject is in its first visit's stratum.
    pub fn new(times: &[f64], subjects: &[u32], strata: &[u32]) -> Self {
        let visits = members(subjects);
        let mut subject_of = vec![0; times.len()];
        for (subject, units) in visits.iter().enumerate() {
            units.iter().for_each(|&unit| subject_of[unit] = subject as u32);
        }
        let first_times: Vec<f64> = visits.iter().map(|units| times[units[0]]).collect();
        let since_first = times.iter().zip(&subject_of).map(|(time, &s)| time - first_times[s as usize]);
        let strata: Vec<u32> = visits.iter().map(|units| strata[units[0]]).collect();
        Self {
            since_first: since_first.collect(),
            subject_of,
            first_times,
            subjects: Permutation::within(&strata),
        }
    }
}

impl Null for SubjectPermutation {
    fn rearrange(&self, arrangement: &mut Arrangement, generator: &mut Generator) {
        let mut donors = Arrangement::in_order(self.first_times.len(), Vec::new());
        self.subjects.rearrange(&mut donors, generator);
        let time = |unit: u32| {
            let donor = donors.units[self.subject_of[unit as usize] as usize];
            self.first_times[donor as usize] + self.since_first[unit as usize]
        };
        let Arrangement { units, cuts } = arrangement;
        units.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
        // Times are sums here, so ties hold only up to rounding.
        let apart = |a: f64, b: f64| b - a > 1e-12 * a.abs().max(b.abs());
        *cuts = (1..units.len())
            .filter(|&at| apart(time(units[at - 1]), time(units[at])))
            .map(|at| at as u32)
            .collect();
    }
}

/// The positions that share each label, ordered by label.
pub fn members(labels: &[u32]) -> Vec<Vec<usize>> {
    let mut positions: Vec<usize> = (0..labels.len()).collect();
    positions.sort_by_key(|&position| labels[position]);
    positions.chunk_by(|&a, &b| labels[a] == labels[b]).map(<[usize]>::to_vec).collect()
}
