//! Tables with one row per tie.

use super::Context;
use super::roles::{Preview, Roles, TIMES, first_named, is_clock_after_date};
use crate::collector::Collector;
use crate::error::{ErrorKind, Result, some_of};
use crate::labels::utf8;
use crate::table::number::{Notation, is_number};
use crate::table::{Line, Row, Table, plain};
use crate::{ReadOptions, Role};

/// Rows from which the roles of columns without a header are guessed.
const PREVIEW: usize = 50_000;
const LINES_PER_REPORT: u64 = 1 << 20;

/// The header, if there is one, and the line after which the ties start.
fn header(table: &Table, options: &ReadOptions) -> (Option<Line>, u64) {
    let names_roles = |line: &Line| {
        let mut wanted =
            options.columns.iter().flat_map(|columns| columns.0.values()).filter(|name| !is_number(name));
        wanted.any(|name| line.cells.iter().any(|cell| plain(cell) == plain(name)))
            || Roles::named(line).is_some()
    };
    let first = table.first_row();
    // Among names alone, a first row such as `n1,n2` is a tie if those names come again.
    let comes_again = || {
        table.top[1..]
            .iter()
            .any(|line| line.cells.iter().any(|cell| !cell.is_empty() && first.cells.contains(cell)))
    };
    let is_words = !first.cells.iter().any(|cell| is_number(cell));
    if table.starts_with_words
        || is_words && (names_roles(&first) || first_named(&first, TIMES).is_some()) && !comes_again()
    {
        let after = first.number;
        return (Some(first), after);
    }
    (table.commented_header.clone().filter(names_roles), first.number - 1)
}

pub fn collect(table: Table, context: &Context, into: &mut Collector) -> Result<()> {
    let options = context.options;
    if context.nodes.is_some() {
        return Err(ErrorKind::Options.error("an edge list names its own nodes", "drop --names"));
    }
    let (header, after) = header(&table, options);
    let header = header.as_ref();
    let top: Vec<Line> = table.top.iter().filter(|line| line.number > after).cloned().collect();
    if top.is_empty() {
        return Err(
            ErrorKind::Malformed.error("there is a header but no rows", "check that this is the right file")
        );
    }
    let mut roles = Roles::given(options, header, table.width, || match header.and_then(Roles::named) {
        Some(roles) if roles.time.is_some() || table.width == 2 => roles.check_nodes(&top),
        _ => {
            let rows = table.preview(after, PREVIEW);
            Preview { rows: &rows, is_all: table.is_all(rows.len(), PREVIEW) }
                .roles(header, table.width)?
                .check_nodes(&top)
        }
    })?;
    if options.column(Role::Time).is_none() {
        roles.time = roles.time.map(|time| time - usize::from(is_clock_after_date(&top[0], time)));
    }
    describe(&roles, header, &top, options, into);
    let numeric = [roles.weight, roles.time].into_iter().flatten();
    let cells = numeric.flat_map(|column| top.iter().map(move |line| line.cell(column)));
    let mut reader = Reader {
        roles,
        clock: roles.time.map(|time| time + 1).filter(|&next| is_clock_after_date(&top[0], next)),
        notation: table.notation(cells, options)?,
        width: table.width.max(header.map_or(0, |header| header.cells.len())),
        header: header
            .map(|header| [roles.source, roles.target].map(|column| header.cell(column).as_bytes().to_vec())),

        time: None,
        context,
    };
    if roles.time.is_none() {
        into.at(context.label.as_bytes(), 0)?;
    }
    into.has_events = roles.time.is_some();
    table.for_each_row(after, |row| reader.read(row, into))
}

fn describe(roles: &Roles, header: Option<&Line>, top: &[Line], options: &ReadOptions, into: &mut Collector) {
    let columns = roles.spelled(header);
    into.account.format = "edge list".to_owned();
    if options.columns.is_none() {
        let is_unused = |&column: &usize| {
            !roles.uses(column) && !top[0].cell(column).is_empty() && !is_clock_after_date(&top[0], column)
        };
        let name = |column: usize| {
            header.map_or(format!("column {}", column + 1), |header| header.cell(column).to_owned())
        };
        let unused: Vec<String> =
            (0..top[0].cells.len()).filter(is_unused).map(name).filter(|name| !name.is_empty()).collect();
        if !unused.is_empty() {
            into.account.note(format!("Read as --columns {columns}, leaving out {}.", some_of(unused)));
        } else if header.and_then(Roles::named) != Some(*roles)
            || roles.weight.is_some_and(|weight| plain(&name(weight)) != "weight")
        {
            into.account.note(format!("Read as --columns {columns}."));
        }
    }
    into.account.columns = Some(columns);
}

struct Reader<'a> {
    roles: Roles,
    /// The column of times of day, where the time column holds only dates.
    clock: Option<usize>,
    notation: Notation,
    width: usize,
    /// The names of the two node columns, which come again where files were joined.
    header: Option<[Vec<u8>; 2]>,

    /// The time of the row before.
    time: Option<Vec<u8>>,
    context: &'a Context<'a>,
}

impl Reader<'_> {
    #[inline]
    fn read(&mut self, row: &Row, into: &mut Collector) -> Result<()> {
        let (source, target) = (row.cell(self.roles.source), row.cell(self.roles.target));
        if self.header.as_ref().is_some_and(|[one, other]| same(one, source) && same(other, target)) {
            return Ok(());
        }
        if row.width() != self.width {
            self.check_width(row)?;
        }
        if row.line().is_multiple_of(LINES_PER_REPORT) {
            self.context.run.report("reading", row.line(), row.line())?;
        }
        match (self.roles.time.map(|column| row.cell(column)), self.clock) {
            (Some(day), Some(clock)) => into.at(&[day, b" ", row.cell(clock)].concat(), row.line())?,
            (Some(time), None) if !self.time.as_ref().is_some_and(|before| same(before, time)) => {
                self.set_time(time, row.line(), into)?
            }
            _ => {}
        }
        let weight = self
            .roles
            .weight
            .map_or(Ok(1.0), |column| self.notation.weight(row.cell(column), self.context.options))?;
        let (source, target) = (into.node(source)?, into.node(target)?);
        into.push(source, target, weight)
    }

    /// A stray delimiter shifts the cells after it, and a missing one the reverse.
    #[cold]
    fn check_width(&self, row: &Row) -> Result<()> {
        let is_short = (row.width()..self.width).any(|column| self.roles.uses(column));
        if is_short || row.cells().skip(self.width).any(|cell| !cell.is_empty()) {
            let found = format!("the row has {} cells, but the others have {}", row.width(), self.width);
            return Err(ErrorKind::Malformed
                .error(found, "complete the row, and put quotes around cells that hold the delimiter"));
        }
        Ok(())
    }

    fn set_time(&mut self, time: &[u8], line: u64, into: &mut Collector) -> Result<()> {
        let before = self.time.get_or_insert_default();
        before.clear();
        before.extend_from_slice(time);
        if self.notation.0.is_some() && time.iter().any(|byte| b",.".contains(byte)) {
            return into.at(self.notation.plain(utf8(time)?).as_bytes(), line);
        }
        into.at(time, line)
    }
}

/// Equality without a call to `memcmp`, which costs more than these few bytes.
#[inline]
fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}
