//! Which columns of an edge list hold the time, the two nodes and the weight.

mod guess;

use foldhash::HashSet;

pub use self::guess::{Preview, is_clock_after_date};
use crate::error::{ErrorKind, Result};
use crate::table::number::is_number;
use crate::table::{Line, find_column, plain};
use crate::{Columns, ReadOptions, Role};

/// Header names, likeliest first, without case or punctuation.
pub const TIMES: &str = "time timestamp t datetime date ts unixtime epoch snapshot frame timestep timepoint step \
    period wave window slice year month week day hour congress session age stage createdat sentat when zeit datum";
const WEIGHTS: &str = "weight weights w value count strength n freq frequency rating amount score duration \
    correlation corr r sign volume gewicht";
const PAIRS: [(&str, &str); 16] = [
    ("source", "target"),
    ("src", "dst"),
    ("src", "tgt"),
    ("src", "dest"),
    ("source", "destination"),
    ("from", "to"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("origin", "destination"),
    ("ego", "alter"),
    ("i", "j"),
    ("u", "v"),
    ("caller", "callee"),
    ("exporter", "importer"),
    ("head", "tail"),
    ("row", "col"),
];
/// The marks by which `node1` and `node_b` name the two ends.
const ENDS: [(&str, &str); 6] =
    [("source", "target"), ("src", "dst"), ("from", "to"), ("1", "2"), ("a", "b"), ("i", "j")];

/// Columns, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Roles {
    pub time: Option<usize>,
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
}

impl Roles {
    fn columns(&self) -> [Option<usize>; 4] {
        [self.time, Some(self.source), Some(self.target), self.weight]
    }

    pub fn uses(&self, column: usize) -> bool {
        self.columns().contains(&Some(column))
    }

    /// As `--columns` takes them.
    pub fn spelled(&self, header: Option<&Line>) -> String {
        let is_usable = |name: &&str| !name.is_empty() && !name.contains(',') && !is_number(name);
        let name = |column: usize| {
            header
                .map(|header| header.cell(column))
                .filter(is_usable)
                .map_or((column + 1).to_string(), str::to_owned)
        };
        let given = Role::OF_EDGES.into_iter().zip(self.columns());
        Columns(given.filter_map(|(role, column)| Some((role, name(column?)))).collect()).to_string()
    }

    /// The roles that `--columns` gives. If it names no nodes, it amends those that are `found`.
    pub fn given(
        options: &ReadOptions,
        header: Option<&Line>,
        width: usize,
        found: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        let find = |role| options.column(role).map(|wanted| find_column(wanted, header, width)).transpose();
        let (time, weight) = (find(Role::Time)?, find(Role::Weight)?);
        let roles = match (find(Role::Source)?, find(Role::Target)?) {
            (Some(source), Some(target)) => Self { time, source, target, weight },
            (None, None) => {
                let found = found()?;
                let (kept_time, kept_weight) =
                    (found.time.filter(|&c| Some(c) != weight), found.weight.filter(|&c| Some(c) != time));
                Self { time: time.or(kept_time), weight: weight.or(kept_weight), ..found }
            }
            _ => {
                return Err(ErrorKind::Options
                    .error("--columns names only one end of a tie", "give both source and target"));
            }
        };
        let used: Vec<usize> = roles.columns().into_iter().flatten().collect();
        if used.iter().collect::<HashSet<_>>().len() < used.len() {
            let found = format!("{} gives one column two roles", roles.spelled(header));
            return Err(ErrorKind::Options.error(found, "give each role its own column in --columns"));
        }
        Ok(roles)
    }

    /// The roles that a header names, if it names the two nodes.
    pub fn named(header: &Line) -> Option<Self> {
        let names: Vec<String> = header.cells.iter().take(1000).map(|name| plain(name)).collect();
        let find = |wanted: &str| names.iter().position(|name| name == wanted);
        let is_stem = |stem: &&str| !stem.is_empty() && !is_named(stem, TIMES) && !is_named(stem, WEIGHTS);
        let by_marks = |(one, other): (&str, &str)| {
            names.iter().enumerate().find_map(|(source, name)| {
                let before = name.strip_suffix(one).filter(is_stem).map(|stem| format!("{stem}{other}"));
                let after = name.strip_prefix(one).filter(|stem| one.len() > 1 && is_stem(stem));
                let after = after.map(|stem| format!("{other}{stem}"));
                Some((source, [before, after].iter().flatten().find_map(|name| find(name))?))
            })
        };
        let exact = PAIRS.into_iter().find_map(|(source, target)| find(source).zip(find(target)));
        let (source, target) = exact.or_else(|| ENDS.into_iter().find_map(by_marks))?;
        Some(Self { time: first_named(header, TIMES), source, target, weight: first_named(header, WEIGHTS) })
    }
}

/// The column with the likeliest of these names.
pub fn first_named(header: &Line, names: &str) -> Option<usize> {
    let cells: Vec<String> = header.cells.iter().map(|cell| without_unit(cell)).collect();
    names.split_whitespace().find_map(|name| cells.iter().position(|cell| cell == name))
}

/// Whether a header cell is one of these names.
pub fn is_named(cell: &str, names: &str) -> bool {
    let cell = without_unit(cell);
    names.split_whitespace().any(|name| name == cell)
}

/// `Time (s)` is `time`.
fn without_unit(cell: &str) -> String {
    plain(cell.split(['(', '[']).next().unwrap_or(cell))
}
