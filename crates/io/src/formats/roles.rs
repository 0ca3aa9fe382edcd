//! Which columns of an edge list hold the time, the two nodes and the weight.

use foldhash::HashSet;

use crate::error::{ErrorKind, ReadError, Result, quoted, some_of};
use crate::table::number::{Notation, is_number};
use crate::table::{Line, find_column, plain};
use crate::time::{is_date, unix_scale};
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
/// One pair of columns must share this many times more of its values than the other, to be the nodes.
const CLEAR_LEAD: f64 = 2.0;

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
        let by_marks = |(one, other): (&str, &str)| {
            names.iter().enumerate().find_map(|(source, name)| {
                let before = name
                    .strip_suffix(one)
                    .filter(|stem| !stem.is_empty())
                    .map(|stem| format!("{stem}{other}"));
                let after =
                    name.strip_prefix(one).filter(|_| one.len() > 1).map(|stem| format!("{other}{stem}"));
                Some((source, [before, after].iter().flatten().find_map(|name| find(name))?))
            })
        };
        let exact = PAIRS.into_iter().find_map(|(source, target)| find(source).zip(find(target)));
        let (source, target) = exact.or_else(|| ENDS.into_iter().find_map(by_marks))?;
        Some(Self { time: first_named(header, TIMES), source, target, weight: first_named(header, WEIGHTS) })
    }

    /// The roles that the header, and failing that the values, suggest.
    pub fn guess(header: Option<&Line>, rows: &[Line], width: usize) -> Result<Self> {
        let columns: Vec<Column> = (0..width.min(32)).filter_map(|index| Column::new(index, rows)).collect();
        let Some(header) = header else { return by_values(&columns, rows) };
        // Data frames write their row numbers under an empty name.
        let columns: Vec<Column> =
            columns.into_iter().filter(|column| !header.cell(column.index).is_empty()).collect();
        let (time, weight) = (first_named(header, TIMES), first_named(header, WEIGHTS));
        let is_free = |column: &&Column| ![time, weight].contains(&Some(column.index));
        let free: Vec<Column> = columns.iter().filter(is_free).cloned().collect();
        let roles = match (Self::named(header), &free[..]) {
            (Some(roles), _) => roles,
            (None, [source, target]) => Self { time, source: source.index, target: target.index, weight },
            (None, _) => {
                let pair = node_pair(&free, rows)?;
                Self { time, source: free[pair].index, target: free[pair + 1].index, weight }
            }
        };
        if roles.time.is_some() {
            return Ok(roles);
        }
        let unused: Vec<&Column> = columns.iter().filter(|column| !roles.uses(column.index)).collect();
        let by_calendar = unused.iter().find(|column| column.is_calendar);
        match (by_calendar, &unused[..]) {
            (Some(time), _) => Ok(Self { time: Some(time.index), ..roles }),
            (None, [time]) if repeats_pairs(&roles, rows) => Ok(Self { time: Some(time.index), ..roles }),
            (None, [_, ..]) if repeats_pairs(&roles, rows) => {
                let names = some_of(unused.iter().map(|column| quoted(header.cell(column.index))));
                Err(ErrorKind::Ambiguous
                    .error(format!("any of {names} could be the time"), "name it with --columns time=…"))
            }
            _ => Ok(roles),
        }
    }
}

/// The column with the likeliest of these names. A unit in brackets does not count.
pub fn first_named(header: &Line, names: &str) -> Option<usize> {
    let cells: Vec<String> =
        header.cells.iter().map(|cell| plain(cell.split(['(', '[']).next().unwrap_or(cell))).collect();
    names.split_whitespace().find_map(|name| cells.iter().position(|cell| cell == name))
}

/// What the first rows show of a column.
#[derive(Clone)]
struct Column<'a> {
    index: usize,
    values: HashSet<&'a str>,
    is_numeric: bool,
    /// Some are fractions or negative, as names and times rarely are.
    is_measured: bool,
    /// Dates or Unix times.
    is_calendar: bool,
    /// It rises, and never falls.
    is_rising: bool,
}

impl<'a> Column<'a> {
    fn new(index: usize, rows: &'a [Line]) -> Option<Self> {
        let cells = || rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_empty());
        let numbers: Vec<f64> = cells().filter_map(Notation::either).collect();
        let is_numeric = 2 * numbers.len() > cells().count();
        Some(Self {
            is_calendar: is_date(cells().next()?) || is_numeric && unix_scale(&numbers).is_some(),
            index,
            values: cells().collect(),
            is_numeric,
            is_measured: is_numeric && numbers.iter().any(|&value| value < 0.0 || value.fract() != 0.0),
            is_rising: is_numeric && numbers.is_sorted() && numbers.first() != numbers.last(),
        })
    }
}

fn by_values(columns: &[Column], rows: &[Line]) -> Result<Roles> {
    let pair = node_pair(columns, rows)?;
    let bare =
        Roles { time: None, source: columns[pair].index, target: columns[pair + 1].index, weight: None };
    let with = |time: Option<&Column>, weight: Option<&Column>| Roles {
        time: time.map(|column| column.index),
        weight: weight.map(|column| column.index),
        ..bare
    };
    let after: Vec<&Column> =
        columns[pair + 2..].iter().filter(|c| c.is_numeric || c.is_calendar).take(2).collect();
    if pair > 0 {
        let weight = columns.get(pair + 2).filter(|column| column.is_numeric && !column.is_calendar);
        // SocioPatterns follows the two nodes with the class of each.
        let are_classes = |next: &Column| weight.is_some_and(|weight| overlap(weight, next) > 0.5);
        return Ok(with(
            Some(&columns[0]),
            weight.filter(|_| !columns.get(pair + 3).is_some_and(are_classes)),
        ));
    }
    let repeats = repeats_pairs(&bare, rows);
    // How much a column looks like a time and not like a weight.
    let timeliness = |c: &Column| (c.is_calendar, c.is_rising, !c.is_measured, c.values.len() > 1);
    match after[..] {
        [] => Ok(with(columns.get(2).filter(|_| repeats), None)),
        [only] if only.is_calendar || only.is_rising && repeats => Ok(with(Some(only), None)),
        [only] if only.values.len() == 1 || !repeats && !only.is_rising => Ok(with(None, Some(only))),
        [only] => Err(either(with(Some(only), None), with(None, Some(only)))),
        [a, b, ..] => match timeliness(a).cmp(&timeliness(b)) {
            std::cmp::Ordering::Greater => Ok(with(Some(a), Some(b))),
            std::cmp::Ordering::Less => Ok(with(Some(b), Some(a))),
            std::cmp::Ordering::Equal => Err(either(with(Some(b), Some(a)), with(Some(a), Some(b)))),
        },
    }
}

/// Whether the nodes are the first two columns (0), or follow the time (1).
fn node_pair(columns: &[Column], rows: &[Line]) -> Result<usize> {
    let [first, second, third, ..] = columns else {
        let few = ErrorKind::Malformed.error(
            "there are fewer than two columns of nodes",
            "an edge list has a source and a target in each row; measurements need --samples",
        );
        return if columns.len() == 2 { Ok(0) } else { Err(few) };
    };
    let pairs = [(first, second), (second, third)];
    let shared = pairs.map(|(a, b)| overlap(a, b));
    let could_be = pairs.map(|(a, b)| {
        a.is_numeric == b.is_numeric && !a.is_measured && !b.is_measured && a.is_calendar == b.is_calendar
    });
    let has_loops = pairs.map(|(a, b)| rows.iter().any(|row| row.cell(a.index) == row.cell(b.index)));
    if [first, second, third].iter().filter(|column| column.is_measured).count() > 1 && could_be == [false; 2]
    {
        return Err(ErrorKind::Malformed.error(
            "the columns hold measurements, not the names of nodes",
            "add --samples, or name the columns of an edge list with --columns",
        ));
    }
    let leads = |one: usize, other: usize| match (could_be[one], could_be[other]) {
        (true, false) => true,
        (false, true) => false,
        // A column that is sorted shows few of its values at the head of a long file, so loops count first.
        _ if has_loops[one] != has_loops[other]
            && shared[one].min(shared[other]) > 0.0
            && shared[usize::from(has_loops[0])] * CLEAR_LEAD > shared[usize::from(has_loops[1])] =>
        {
            has_loops[other]
        }
        _ => shared[one] > CLEAR_LEAD * shared[other],
    };
    [(0, 1), (1, 0)].into_iter().find(|&(one, other)| leads(one, other)).map(|(pair, _)| pair).ok_or_else(
        || {
            let roles = |time: &Column, (a, b): (&Column, &Column)| Roles {
                time: Some(time.index),
                source: a.index,
                target: b.index,
                weight: None,
            };
            either(roles(first, pairs[1]), roles(third, pairs[0]))
        },
    )
}

/// The share of their values that two columns have in common.
fn overlap(a: &Column, b: &Column) -> f64 {
    let shared = a.values.intersection(&b.values).count();
    shared as f64 / (a.values.len() + b.values.len() - shared) as f64
}

fn repeats_pairs(roles: &Roles, rows: &[Line]) -> bool {
    let mut seen = HashSet::default();
    !rows.iter().all(|row| seen.insert((row.cell(roles.source), row.cell(roles.target))))
}

fn either(one: Roles, other: Roles) -> ReadError {
    let hint = format!("say --columns {} or --columns {}", one.spelled(None), other.spelled(None));
    ErrorKind::Ambiguous.error("the columns can be read in two ways", hint)
}
