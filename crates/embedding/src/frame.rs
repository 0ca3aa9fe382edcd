//! A segment cut into few enough cells that every pair of them can be compared.

use std::ops::Range;

use blockshift_linalg::dense::{multiply_add_f64, narrow};
use blockshift_resample::{Arrangement, Permutation, members};
use faer::Mat;

use crate::padding::Padding;

use crate::{Timeline, median, nuisance};

/// A permutation costs the square of the number of cells, and finer ones add little power.
const USUAL_CELLS: usize = 64;
/// A stratum needs several cells for its permutations to say anything.
const CELLS_PER_STRATUM: usize = 6;
/// Where atoms cannot be pooled, this many cells take a minute to test.
const MOST_CELLS: usize = 2048;
/// With fewer cycles than this, cells of whole cycles would be too few to permute.
const LEAST_CYCLES: usize = 16;
/// The cells that the shorter side of a fixed cut should have.
const LEAST_SIDE: usize = 4;
/// The cells on each side of a zoomed stretch, which only say what the change looks like.
const ANCHORS: usize = 6;
const ANCHOR_STRATUM: u32 = u32::MAX;

/// The segment cannot be pooled into a workable number of cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0} snapshots would have to be compared one by one, and the limit is {MOST_CELLS}\n\
     hint: use a wider --bin or --window, a shorter --period, or fewer strata"
)]
pub struct TooManyCells(usize);

/// Neighbouring atoms of one stratum, pooled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cell {
    /// Its atoms, increasing.
    pub atoms: Vec<usize>,
    /// Their units.
    pub units: Vec<usize>,
    /// Cells only trade places within a stratum.
    pub stratum: u32,
}

/// A place where a frame may be split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    /// The first cell on the right.
    pub cell: usize,
    /// The first atom on the right.
    pub atom: usize,
}

/// A segment as it is tested: its cells, where it may be cut, and what is removed before comparing.
#[derive(Debug, Clone)]
pub struct Frame {
    /// The segment.
    pub atoms: Range<usize>,
    /// The cells, in order.
    pub cells: Vec<Cell>,
    /// The possible splits, in order.
    pub cuts: Vec<Cut>,
    /// About how many atoms a cell has.
    pub width: usize,
    /// Whether neighbouring cells may depend on each other.
    pub serial: bool,
    /// Removes each stratum's mean and the covariates from a vector over cells.
    pub projector: Mat<f64>,
    /// Orthonormal columns that span what it removes.
    pub(crate) nuisance: Mat<f32>,
    /// The time from each cell to the next, in usual cells. Missing snapshots make it longer.
    pub gaps: Vec<f64>,
    pub(crate) padding: Padding,
}

impl Frame {
    /// The segment in cells of the usual number.
    pub fn new(timeline: &Timeline, atoms: Range<usize>) -> Result<Self, TooManyCells> {
        Self::resolving(timeline, atoms, usize::MAX)
    }

    /// The segment in cells of at most `widest` atoms.
    pub fn resolving(timeline: &Timeline, atoms: Range<usize>, widest: usize) -> Result<Self, TooManyCells> {
        let width = width_for(timeline, &atoms, USUAL_CELLS, widest);
        Self::from_cells(timeline, atoms.clone(), gather(timeline, atoms, width), width)
    }

    /// The segment in even cells of about `length` atoms, or the next whole number of cycles.
    pub fn in_windows(timeline: &Timeline, atoms: Range<usize>, length: usize) -> Result<Self, TooManyCells> {
        let count = (atoms.len() / length).clamp(1, MOST_CELLS / 4);
        let width = atoms.len().div_ceil(count).next_multiple_of(timeline.period.unwrap_or(1));
        Self::from_cells(timeline, atoms.clone(), gather(timeline, atoms, width), width)
    }

    /// The segment with a cut exactly at `atom`. The longer side is shortened until the shorter has a few cells.
    pub fn split_at(timeline: &Timeline, atoms: Range<usize>, atom: usize) -> Result<Self, TooManyCells> {
        Self::split_coarsely(timeline, atoms, atom, USUAL_CELLS)
    }

    /// The same in about `cells` cells.
    pub fn split_coarsely(
        timeline: &Timeline,
        atoms: Range<usize>,
        atom: usize,
        cells: usize,
    ) -> Result<Self, TooManyCells> {
        let side = (atom - atoms.start).min(atoms.end - atom);
        let reach = (side * USUAL_CELLS / LEAST_SIDE).max(USUAL_CELLS).max(4 * timeline.period.unwrap_or(1));
        let atoms = atoms.start.max(atom.saturating_sub(reach))..atoms.end.min(atom + reach);
        let width = width_for(timeline, &atoms, cells, side / LEAST_SIDE);
        let mut cells = gather(timeline, atoms.start..atom, width);
        let cut = Cut { cell: cells.len(), atom };
        cells.extend(gather(timeline, atom..atoms.end, width));
        Ok(Self { cuts: vec![cut], ..Self::from_cells(timeline, atoms, cells, width)? })
    }

    /// A `zone` of the segment in fine cells, with the rest in a few anchors. It is for placing, not testing.
    pub fn zoomed(
        timeline: &Timeline,
        atoms: Range<usize>,
        zone: Range<usize>,
    ) -> Result<Self, TooManyCells> {
        let fine = Self::new(timeline, zone.clone())?;
        let anchors = |side: Range<usize>| {
            let width = side.len().div_ceil(ANCHORS).next_multiple_of(timeline.period.unwrap_or(1)).max(1);
            let side: Vec<usize> = side.collect();
            side.chunks(width).map(|atoms| cell(timeline, atoms, ANCHOR_STRATUM)).collect::<Vec<_>>()
        };
        let before = anchors(atoms.start..zone.start);
        let cuts = fine.cuts.iter().map(|cut| Cut { cell: cut.cell + before.len(), ..*cut }).collect();
        let cells = [before, fine.cells, anchors(zone.end..atoms.end)].concat();
        Ok(Self { cuts, serial: false, ..Self::from_cells(timeline, atoms, cells, fine.width)? })
    }

    /// A frame of the given cells, which cover `atoms` in order.
    pub fn from_cells(
        timeline: &Timeline,
        atoms: Range<usize>,
        cells: Vec<Cell>,
        width: usize,
    ) -> Result<Self, TooManyCells> {
        if cells.len() > MOST_CELLS {
            return Err(TooManyCells(cells.len()));
        }
        let (cuts, nuisance) = (cuts(timeline, &atoms, &cells), nuisance::basis(timeline, &cells));
        let mut projector = Mat::identity(cells.len(), cells.len());
        multiply_add_f64(projector.as_mut(), nuisance.as_ref(), nuisance.transpose(), -1.0);
        let time = |cell: &Cell| {
            cell.atoms.iter().map(|&atom| timeline.atoms[atom].tick as f64).sum::<f64>()
                / cell.atoms.len() as f64
        };
        let gaps: Vec<f64> = cells.windows(2).map(|pair| time(&pair[1]) - time(&pair[0])).collect();
        let usual = median(gaps.iter().copied()).max(1.0);
        let gaps = gaps.into_iter().map(|gap| (gap / usual).max(1.0)).collect();
        let frame = Self {
            atoms,
            cells,
            cuts,
            width,
            serial: timeline.serial,
            projector,
            nuisance: narrow(nuisance.as_ref()),
            gaps,
            padding: Padding::default(),
        };
        Ok(Self { padding: Padding::new(timeline, &frame), ..frame })
    }

    /// Whether a cell only anchors a zoomed frame.
    pub fn is_anchor(&self, cell: usize) -> bool {
        self.cells[cell].stratum == ANCHOR_STRATUM
    }

    /// The units of all cells.
    pub fn units(&self) -> Vec<usize> {
        self.cells.iter().flat_map(|cell| cell.units.iter().copied()).collect()
    }

    /// The number of cells, less what the strata and covariates take.
    pub fn freedom(&self) -> f64 {
        self.projector.diagonal().column_vector().sum()
    }

    /// The cells as observed.
    pub fn observed(&self) -> Arrangement {
        Arrangement::in_order(self.cells.len(), self.cuts.iter().map(|cut| cut.cell as u32).collect())
    }

    /// Permutation of the cells within their strata.
    pub fn permutation(&self) -> Permutation {
        Permutation::within(&strata(&self.cells))
    }

    /// Permutation within strata, and among cells that lack the same phases and have the same `class`. It is for
    /// statistics that take the snapshots as they are.
    pub fn permutation_among(&self, class: impl Fn(&Cell) -> i32) -> Permutation {
        let key =
            |cell: usize| (self.cells[cell].stratum, class(&self.cells[cell]), self.padding.lacking(cell));
        let keys: Vec<_> = (0..self.cells.len()).map(key).collect();
        let first_alike = |key| keys.iter().position(|other| other == key).unwrap_or(0) as u32;
        Permutation::within(&keys.iter().map(first_alike).collect::<Vec<_>>())
    }

    /// The cells of each stratum.
    pub(crate) fn strata(&self) -> Vec<Vec<usize>> {
        members(&strata(&self.cells))
    }

    /// The indicator of some cells, with the strata and covariates removed.
    pub fn contrast(&self, cells: Range<usize>) -> Vec<f64> {
        let entry = |row: usize| self.projector.col_as_slice(row)[cells.clone()].iter().sum();
        (0..self.cells.len()).map(entry).collect()
    }
}

fn strata(cells: &[Cell]) -> Vec<u32> {
    cells.iter().map(|cell| cell.stratum).collect()
}

fn cell(timeline: &Timeline, atoms: &[usize], stratum: u32) -> Cell {
    let units = atoms.iter().flat_map(|&atom| timeline.atoms[atom].units.iter().copied()).collect();
    Cell { atoms: atoms.to_vec(), units, stratum }
}

fn atoms_by_stratum(timeline: &Timeline, atoms: &Range<usize>) -> Vec<Vec<usize>> {
    let strata: Vec<u32> = timeline.atoms[atoms.clone()].iter().map(|atom| atom.stratum).collect();
    members(&strata).into_iter().map(|places| places.iter().map(|at| atoms.start + at).collect()).collect()
}

/// The atoms per cell that give about `cells` cells, or cells of at most `widest` atoms.
fn width_for(timeline: &Timeline, atoms: &Range<usize>, cells: usize, widest: usize) -> usize {
    let width = |cells: usize| atoms.len().div_ceil(cells).clamp(1, widest.max(1));
    match timeline.period {
        Some(period) if width(cells) == 1 || atoms.len() / period < LEAST_CYCLES || widest < period => 1,
        Some(period) => width(cells).next_multiple_of(period),
        None => width(cells.max(CELLS_PER_STRATUM * atoms_by_stratum(timeline, atoms).len())),
    }
}

fn gather(timeline: &Timeline, atoms: Range<usize>, width: usize) -> Vec<Cell> {
    if timeline.period.is_some_and(|period| width.is_multiple_of(period)) {
        return whole_cycles(timeline, atoms, width);
    }
    let width = if timeline.period.is_some() { 1 } else { width };
    let mut cells: Vec<Cell> = (atoms_by_stratum(timeline, &atoms).iter())
        .flat_map(|atoms| pack(timeline, atoms, width))
        .map(|atoms| cell(timeline, &atoms, timeline.atoms[atoms[0]].stratum))
        .collect();
    cells.sort_by_key(|cell| cell.atoms[cell.atoms.len() / 2]);
    cells
}

/// Cells that hold every phase alike, once they are padded.
fn whole_cycles(timeline: &Timeline, atoms: Range<usize>, width: usize) -> Vec<Cell> {
    let cycle = |atom: usize| (timeline.atoms[atom].tick - timeline.atoms[atoms.start].tick) / width;
    let all: Vec<usize> = atoms.clone().collect();
    all.chunk_by(|&a, &b| cycle(a) == cycle(b)).map(|atoms| cell(timeline, atoms, 0)).collect()
}

/// Packs of about `width` atoms, each part of one time or made of whole times.
fn pack(timeline: &Timeline, atoms: &[usize], width: usize) -> Vec<Vec<usize>> {
    let mut packs: Vec<Vec<usize>> = Vec::new();
    let mut open = false;
    for tied in atoms.chunk_by(|&a, &b| timeline.atoms[a].index == timeline.atoms[b].index) {
        match packs.last_mut() {
            Some(last) if open && tied.len() <= width => last.extend(tied),
            _ => {
                let count = ((tied.len() + width / 2) / width).max(1);
                let edge = |part: usize| part * tied.len() / count;
                packs.extend((0..count).map(|part| tied[edge(part)..edge(part + 1)].to_vec()));
            }
        }
        open = timeline.ordered && tied.len() < width && packs.last().is_some_and(|last| last.len() < width);
    }
    packs
}

/// Cells of different strata overlap in time, so a cut is put after as many atoms as lie to its left.
fn cuts(timeline: &Timeline, atoms: &Range<usize>, cells: &[Cell]) -> Vec<Cut> {
    let mut cuts: Vec<Cut> = Vec::new();
    let mut passed = atoms.start;
    for cell in 1..cells.len() {
        passed += cells[cell - 1].atoms.len();
        let cut = Cut { cell, atom: timeline.next_cut(passed) };
        cuts.pop_if(|last| last.atom == cut.atom);
        cuts.extend((cut.atom < atoms.end).then_some(cut));
    }
    cuts
}
