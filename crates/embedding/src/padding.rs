//! The phases that cells of whole cycles lack. A week without its Sunday is given the average Sunday, so that
//! it can be compared with the others.

use crate::table::Tall;
use crate::tally::Counter;
use crate::{Frame, Timeline};

/// What has to be added to each cell of a frame.
#[derive(Debug, Clone, Default)]
pub(crate) struct Padding {
    /// The frame's units in each phase.
    phases: Vec<Vec<usize>>,
    /// The phases that each cell lacks, as often as it lacks them. Empty unless cells are whole cycles.
    lacking: Vec<Vec<usize>>,
}

impl Padding {
    pub fn new(timeline: &Timeline, frame: &Frame) -> Self {
        let Some(period) = timeline.period.filter(|&period| frame.width.is_multiple_of(period)) else {
            return Self::default();
        };
        let (mut phases, mut counts) = (vec![Vec::new(); period], vec![vec![0; period]; frame.cells.len()]);
        for (cell, counts) in frame.cells.iter().zip(&mut counts) {
            for atom in cell.atoms.iter().map(|&atom| &timeline.atoms[atom]) {
                phases[atom.tick % period].extend(&atom.units);
                counts[atom.tick % period] += 1;
            }
        }
        let lacks = |(cell, counts): (usize, Vec<usize>)| -> Vec<usize> {
            let known = (0..period).filter(|&phase| !phases[phase].is_empty() && !frame.is_anchor(cell));
            known
                .flat_map(|phase| vec![phase; (frame.width / period).saturating_sub(counts[phase])])
                .collect()
        };
        Self { lacking: counts.into_iter().enumerate().map(lacks).collect(), phases }
    }

    pub fn lacking(&self, cell: usize) -> &[usize] {
        self.lacking.get(cell).map_or(&[], Vec::as_slice)
    }

    /// Adds the mean table of each phase to the cells that lack it.
    pub fn fill(&self, tables: &mut [Tall], counter: &Counter) {
        for (phase, units) in self.phases.iter().enumerate() {
            if self.lacking.iter().any(|lacking| lacking.contains(&phase)) {
                let sums = counter.count(units);
                for (table, lacking) in
                    tables.iter_mut().zip(&self.lacking).filter(|cell| cell.1.contains(&phase))
                {
                    let share =
                        lacking.iter().filter(|&&other| other == phase).count() as f32 / units.len() as f32;
                    table.add(&sums, share);
                }
            }
        }
    }
}
