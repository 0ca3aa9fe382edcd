//! Tables with one row per tie: what their columns mean.

mod reader;
mod typed;

use self::reader::{Plan, Reader};
use super::Context;
use super::roles::{Preview, Roles, TIMES, TimeColumns, When, are_two_sets, first_named};
use crate::collector::Collector;
use crate::design::SUBJECTS;
use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::labels::plain;
use crate::table::number::is_number;
use crate::table::{Line, Table};
use crate::time::Grain;
use crate::written::{self, Written};
use crate::{ReadOptions, Role};

/// Rows from which the roles of columns without a header are guessed.
const PREVIEW: usize = 50_000;
const LAYERS: &str = "layer layerid network scan replicate";

/// The header, if there is one, and the line after which the ties start.
pub fn header(table: &Table, options: &ReadOptions) -> (Option<Line>, u64) {
    let names_roles = |line: &Line| {
        let mut wanted =
            options.columns.iter().flat_map(|columns| columns.0.values()).filter(|name| !is_number(name));
        wanted.any(|name| line.cells.iter().any(|cell| plain(cell) == plain(name)))
            || Roles::named(line).is_some()
    };
    let first = table.first_row();
    // A first row such as `n1,n2` is a tie if those names come again, and not merely as a repeated header.
    let is_word = |cell: &&String| !cell.is_empty() && !is_number(cell);
    let comes_again = || {
        let mut others = table.top[1..].iter().filter(|line| line.cells != first.cells || table.width == 2);
        others.any(|line| line.cells.iter().filter(is_word).any(|cell| first.cells.contains(cell)))
    };
    let is_mostly_words = 3 * first.cells.iter().filter(|cell| is_number(cell)).count() < first.cells.len();
    if table.starts_with_words
        || is_mostly_words && (names_roles(&first) || first_named(&first, TIMES).is_some()) && !comes_again()
    {
        let after = first.number;
        return (Some(first), after);
    }
    (table.commented_header.clone().filter(names_roles), first.number - 1)
}

/// The first word of a KONECT file, which says what kind of network it is.
fn konect_kind(table: &Table) -> Option<String> {
    let comment = table.comments.first()?.cells.join(" ");
    let kind = comment.strip_prefix('%')?.split_whitespace().next()?;
    ["sym", "asym", "bip"].contains(&kind).then(|| kind.to_owned())
}

pub fn collect(table: Table, context: &Context, into: &mut Collector) -> Result<()> {
    let options = context.options;
    options.check_roles(
        "an edge list",
        &[Role::Time, Role::Start, Role::End, Role::Source, Role::Target, Role::Weight],
    )?;
    let (header, after) = header(&table, options);
    let header = header.as_ref();
    let top: Vec<Line> = table.top.iter().filter(|line| line.number > after).cloned().collect();
    if top.is_empty() {
        return Err(
            ErrorKind::Empty.error("there is a header but no rows", "check that this is the right file")
        );
    }
    into.written = header.map_or(Ok(None), |header| Written::of(header, &top[0]))?;
    if options.column(Role::Source).is_none() {
        refuse_switches(&top)?;
    }
    let (roles, when) = columns(&table, header, &top, after, options)?;
    if let Some(&list) = table.lists.iter().find(|&&list| roles.uses(list) || when.columns().contains(&list))
    {
        return Err(ErrorKind::Unsupported.error(
            format!("the column {} holds lists", quoted(header.map_or("", |header| header.cell(list)))),
            "give each item a row, as with explode in pandas, Polars or Spark, or unnest in SQL",
        ));
    }
    if let Some(written) = into.written {
        into.is_directed |= written.directed;
        into.nodes.is_bipartite |= written.bipartite;
    } else if !options.bipartite {
        let are_given = options.column(Role::Source).is_some();
        into.nodes.is_bipartite = konect_kind(&table).is_some_and(|kind| kind == "bip")
            || header.map_or(Ok(false), |header| are_two_sets(header, &roles, &top, are_given))?;
        if into.nodes.is_bipartite {
            into.account.note("Sources and targets were read as two sets of nodes: `bipartite`.");
        }
    }
    if let Some(header) = header.filter(|_| options.column(Role::Source).is_none() && roles.weight.is_some())
    {
        refuse_layers(header, &roles, &top)?;
    }
    describe(&roles, &when, header, &top[0], options, into);
    let times = when.columns();
    into.has_events = !times.is_empty();
    if let [time] | [time, _] = times[..] {
        into.clues = table.clues(time, header);
    }
    let numeric = roles.weight.into_iter().chain(times);
    let cells = numeric.flat_map(|column| top.iter().map(move |line| line.cell(column)));
    let plan = Plan {
        roles,
        notation: table.notation(cells, options)?,
        grain: Grain::of(options),
        width: table.width.max(header.map_or(0, |header| header.cells.len())),
        header: header
            .map(|header| [roles.source, roles.target].map(|column| header.cell(column).to_owned())),
        when,
        context,
    };
    if let Some(columns) = context.columns {
        into.join(typed::read(columns, &plan, into)?)?;
    } else {
        let readers = table.share_rows(after, || Reader::new(&plan, into.fork()))?;
        into.join(readers.into_iter().map(|reader| reader.into))?;
    }
    if into.has_events { Ok(()) } else { into.unite(context.label) }
}

/// The roles that the options give, and failing that the header, and failing that the values.
fn columns(
    table: &Table,
    header: Option<&Line>,
    top: &[Line],
    after: u64,
    options: &ReadOptions,
) -> Result<(Roles, When)> {
    let spells = || {
        header.filter(|_| options.column(Role::Source).is_none()).and_then(|own| When::of_spells(own, top))
    };
    let known = When::stated(options, header, table.width, top)?.or_else(spells).unwrap_or(When::Never);
    let (time, others) = (known.columns(), header.map(|header| known.mask(header)));
    let guess = |weight| match others.as_ref().and_then(Roles::named) {
        Some(roles) if header.is_some_and(|header| first_named(header, written::COLUMN).is_some()) => {
            Ok(roles)
        }
        Some(roles) if roles.time.is_some() || !time.is_empty() || table.width == 2 => roles.check_nodes(top),
        _ if header.is_none() && table.width > 1 && konect_kind(table).is_some() => {
            let [weight, time] = [2, 3].map(|column| (column < table.width).then_some(column));
            Ok(Roles { source: 0, target: 1, weight, time })
        }
        _ => {
            let rows = table.preview(after, PREVIEW);
            let is_all = table.is_all(rows.len(), PREVIEW);
            Preview { rows: &rows, is_all, is_bipartite: options.bipartite, time: &time, weight }
                .roles(others.as_ref(), table.width)?
                .check_nodes(top)
        }
    };
    let roles = Roles::given(options, header, table.width, time.first().copied(), guess)?;
    let when = match (known, roles.time) {
        (When::Never, Some(time)) => {
            When::At(TimeColumns::around(time, header, &top[0], || table.preview(after, PREVIEW))?)
        }
        (known, _) => known,
    };
    Ok((roles, when))
}

/// DyNetx writes `u v + t` when a tie starts and `u v - t` when it ends, and neither row is an event.
fn refuse_switches(rows: &[Line]) -> Result<()> {
    let is_switch = |row: &Line| row.cells.len() == 4 && ["+", "-"].contains(&row.cell(2));
    if rows.iter().all(is_switch) && rows.iter().any(|row| row.cell(2) == "+") {
        return Err(ErrorKind::Unsupported.error(
            "the third column holds + and -, which in DyNetx start and end a tie",
            "save the graph with dynetx.write_snapshots, or give each tie a start and an end; if they are signs, write 1 and -1",
        ));
    }
    Ok(())
}

/// A table may stack the weighted networks of several subjects or layers, which must not be added up unasked.
fn refuse_layers(header: &Line, roles: &Roles, rows: &[Line]) -> Result<()> {
    // The subject of a mail is prose.
    let is_layer =
        |&column: &usize| !roles.uses(column) && rows.iter().all(|row| !row.cell(column).contains(' '));
    let layer = [SUBJECTS, LAYERS].into_iter().filter_map(|names| first_named(header, names)).find(is_layer);
    layer.map_or(Ok(()), |column| {
        Err(ErrorKind::Ambiguous.error(
            format!("the column {} seems to tell apart several networks at each time", quoted(header.cell(column))),
            "give each a file in a manifest, or add them up by naming the source, target, time and weight in `columns`",
        ))
    })
}

fn describe(
    roles: &Roles,
    when: &When,
    header: Option<&Line>,
    row: &Line,
    options: &ReadOptions,
    into: &mut Collector,
) {
    let (columns, times) = (roles.spelled(when, header), when.columns());
    into.account.format = "edge list".to_owned();
    if let When::Between { start, is_stated: false, .. } = *when {
        into.undecided =
            Some([roles.spelled(&When::At(TimeColumns::single(start)), header), columns.clone()]);
    }
    if options.columns.is_none() {
        let is_unused =
            |&column: &usize| !roles.uses(column) && !times.contains(&column) && !row.cell(column).is_empty();
        let name = |column: usize| {
            header.map_or(format!("column {}", column + 1), |header| header.cell(column).to_owned())
        };
        let unused: Vec<String> = (0..row.cells.len())
            .filter(is_unused)
            .map(name)
            .filter(|name| !name.is_empty() && plain(name) != written::COLUMN)
            .collect();
        if !unused.is_empty() {
            into.account.note(format!("Read as `columns={columns}`, leaving out {}.", some_of(unused)));
        } else if into.undecided.is_none()
            && (header.and_then(Roles::named) != Some(*roles)
                || times.len() > 1
                || roles.weight.is_some_and(|weight| plain(&name(weight)) != "weight"))
        {
            into.account.note(format!("Read as `columns={columns}`."));
        }
    }
    into.account.columns = Some(columns);
}
