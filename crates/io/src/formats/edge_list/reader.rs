//! Turning the rows of an edge list into records.

use blockshift_network::Side;

use crate::collector::Collector;
use crate::error::{ErrorKind, Result};
use crate::formats::Context;
use crate::formats::roles::{Roles, When};
use crate::labels::{listed, utf8};
use crate::limits;
use crate::table::Visitor;
use crate::table::number::Notation;
use crate::table::rows::Rows;
use crate::time::{Grain, Spell};

/// A file of no more lines than this is read too quickly to report on.
const QUICK_LINES: u64 = 1 << 18;

/// How each row is read.
pub struct Plan<'a> {
    pub roles: Roles,
    pub when: When,
    pub notation: Notation,
    pub grain: Option<Grain>,
    pub width: usize,
    /// The names of the two node columns, which come again where files were joined.
    pub header: Option<[String; 2]>,
    pub context: &'a Context<'a>,
}

/// One thread's reader.
pub struct Reader<'a> {
    plan: &'a Plan<'a>,
    /// The column of the time, if every row is one tie at one time, as most are.
    pub plain_time: Option<usize>,
    /// The ties that lists have stood for.
    implied: usize,
    pub into: Collector,
}

impl Visitor for Reader<'_> {
    #[inline]
    fn row(&mut self, row: &Rows) -> Result<()> {
        let Plan { roles, notation, width, header, context, .. } = self.plan;
        let (source, target) = (row.cell(roles.source), row.cell(roles.target));
        if header
            .as_ref()
            .is_some_and(|[one, other]| same(one.as_bytes(), source) && same(other.as_bytes(), target))
        {
            return Ok(());
        }
        if row.width() != *width {
            self.check_width(row)?;
        }
        let weight =
            roles.weight.map_or(Ok(1.0), |column| notation.weight(row.cell(column), context.options))?;
        let Some(column) = self.plain_time else { return self.any_row(row, weight) };
        self.set_time(row.cell(column), row.line())?;
        let nodes = &mut self.into.nodes;
        let (source, target) = (nodes.node(Side::Source, source)?, nodes.node(Side::Target, target)?);
        self.into.push(source, target, weight)
    }

    fn pause(&mut self, line: u64) -> Result<()> {
        if line > QUICK_LINES {
            self.plan.context.run.report("reading", line, line)?;
        }
        self.into.seal()
    }
}

impl<'a> Reader<'a> {
    pub fn new(plan: &'a Plan<'a>, into: Collector) -> Self {
        let plain_time = match &plan.when {
            When::At(time) if time.is_single() && plan.context.options.separator().is_none() => {
                Some(time.first())
            }
            _ => None,
        };
        Self { plan, plain_time, implied: 0, into }
    }

    #[inline(always)]
    pub fn set_time(&mut self, time: &[u8], line: u64) -> Result<()> {
        if self.plan.notation.0.is_some()
            && time.iter().any(|byte| b",.".contains(byte))
            && !time.contains(&b':')
        {
            return self.into.at(self.plan.notation.plain(utf8(time)?).as_bytes(), line);
        }
        let buffer = &mut Default::default();
        self.into.at(self.plan.grain.map_or(time, |grain| grain.coarsen(time, buffer)), line)
    }

    /// A row whose time is in several columns or in none, that lasts, or whose cells list several nodes.
    #[inline(never)]
    fn any_row(&mut self, row: &Rows, weight: f64) -> Result<()> {
        let (plan, line) = (self.plan, row.line());
        let text = |column: usize| utf8(row.cell(column));
        let (mut time, bounds);
        let spells = match plan.when {
            When::Never => self.into.at(plan.context.label.as_bytes(), 0).map(|()| None)?,
            When::At(ref columns) => {
                time = Vec::new();
                columns.spell(|column| row.cell(column), &mut time);
                self.set_time(&time, line).map(|()| None)?
            }
            When::Between { start, end, ending, .. } => {
                bounds = [text(start)?, text(end)?].map(|time| plan.notation.plain(time));
                Some(vec![Spell { ending, ..Spell::between(&bounds[0], &bounds[1]) }])
            }
            When::Listed { column, .. } if row.cell(column).is_empty() => Some(vec![Spell::default()]),
            When::Listed { column, are_points } => Some(Spell::listed(text(column)?, are_points)?),
        };
        let (source, target) = (row.cell(plan.roles.source), row.cell(plan.roles.target));
        let push = |into: &mut Collector, ends: (u32, u32)| match &spells {
            Some(spells) => spells.iter().try_for_each(|&spell| into.push_spell(spell, line, ends, weight)),
            None => into.push(ends.0, ends.1, weight),
        };
        let Some(mark) = plan.context.options.separator() else {
            let ends =
                (self.into.nodes.node(Side::Source, source)?, self.into.nodes.node(Side::Target, target)?);
            return push(&mut self.into, ends);
        };
        let (sources, targets) =
            (self.listed(Side::Source, source, mark)?, self.listed(Side::Target, target, mark)?);
        self.implied += (sources.len() * targets.len()).saturating_sub(sources.len() + targets.len());
        limits::IMPLIED_EDGES.check(self.implied)?;
        let mut pairs =
            sources.iter().flat_map(|&source| targets.iter().map(move |&target| (source, target)));
        pairs.try_for_each(|ends| push(&mut self.into, ends))
    }

    fn listed(&mut self, side: Side, cell: &[u8], mark: &str) -> Result<Vec<u32>> {
        listed(utf8(cell)?, mark)
            .into_iter()
            .map(|name| self.into.nodes.node(side, name.as_bytes()))
            .collect()
    }

    /// A stray delimiter shifts the cells after it, and a missing one the reverse.
    #[cold]
    fn check_width(&self, row: &Rows) -> Result<()> {
        let Plan { roles, when, width, .. } = self.plan;
        let is_short =
            (row.width()..*width).any(|column| roles.uses(column) || when.columns().contains(&column));
        if is_short || row.cells().skip(*width).any(|cell| !cell.is_empty()) {
            let found = format!("the row has {} cells, but the others have {width}", row.width());
            return Err(ErrorKind::Malformed
                .error(found, "complete the row, and put quotes around cells that hold the delimiter"));
        }
        Ok(())
    }
}

/// Equality without a call to `memcmp`, which costs more than these few bytes.
#[inline]
fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}
