//! Series from data that is already in memory. It passes through the same code as a file's.

use blockshift_network::Side;
use blockshift_resample::Run;
use rayon::prelude::*;

use crate::cohort;
use crate::collector::Collector;
use crate::column::spell_row;
pub use crate::column::{Column, Instants};
use crate::error::{ErrorKind, Result};
use crate::file::HEAD;
use crate::formats::{Content, Context};
use crate::groups::annotate;
use crate::labels::numbered;
use crate::samples::{Samples, Scan};
use crate::table::{Table, Text};
use crate::{Account, Array, Design, Names, ReadOptions, Reading, Role};

/// The text from which roles are guessed has at least this many rows, however wide they are.
const HEAD_ROWS: usize = 64;

/// A table with one row per tie.
#[derive(Debug, Clone, Copy)]
pub struct Events<'a> {
    /// When; without it, all rows are one snapshot.
    pub time: Option<Column<'a>>,
    /// The sender.
    pub source: Column<'a>,
    /// The receiver.
    pub target: Column<'a>,
    /// The strength; without it, 1.
    pub weight: Option<&'a [f64]>,
}

/// One network, given by its edges.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Graph {
    /// Its nodes' names. Those of different graphs are matched by name.
    pub nodes: Vec<String>,
    /// Source, target and weight, the first two as places in `nodes`.
    pub edges: Vec<(u32, u32, f64)>,
    /// Whether an edge points one way. A sparse matrix with both halves filled in is directed.
    pub directed: bool,
}

fn account(format: &str) -> Account {
    Account { format: format.to_owned(), ..Account::default() }
}

/// A matrix, or a stack with time first or last; with `options.samples`, observations by nodes. Where the
/// shape leaves it open, time is last in an array that is stored by columns, as in R and MATLAB.
pub fn array(array: Array, names: Names, options: &ReadOptions) -> Result<Reading> {
    if options.samples || options.vectorised {
        return samples(array, names, Design::default(), options);
    }
    check(options, &["transpose"])?;
    let mut into = Collector::new(account("array"), options);
    array.stack(array.is_column_major(), options, &mut into)?.collect(&names, &mut into)?;
    drop(array);
    into.finish(options).and_then(|read| annotate(read.into(), options))
}

/// Observations by nodes or, with `options.vectorised`, networks by pairs, with what the `design` knows about each row.
pub fn samples(array: Array, mut names: Names, design: Design, options: &ReadOptions) -> Result<Reading> {
    let options = &ReadOptions { samples: options.samples || !options.vectorised, ..options.clone() };
    check(options, &["transpose"])?;
    let mut account = account("array");
    let nodes = Names { nodes: names.nodes.take_if(|_| options.vectorised), times: None };
    let mut samples = Samples::new(array, names, options, &mut account)?;
    samples.describe(design)?;
    let read = match options.vectorised {
        true => samples.into_networks(nodes, options, account),
        false => samples.into_series(options, account),
    };
    annotate(read?.into(), options)
}

/// Refuses the options of files, but for those that this input `uses`.
fn check(options: &ReadOptions, uses: &[&str]) -> Result<()> {
    options.check()?;
    options.check_use("data in memory", uses)
}

/// A table with named columns, which get their roles and their times just as a file's do: an edge list or, with
/// `options.samples`, measurements. A missing cell is NaN, empty, or an unlisted code.
pub fn table(columns: &[(&str, Column)], options: &ReadOptions, run: &Run) -> Result<Reading> {
    check(options, &["columns", "adjust", "split", "transpose"])?;
    let cells = Vec::from_iter(columns.iter().map(|column| column.1));
    // The roles of an edge list are told from its head, and its rows need not be spelled out.
    let head =
        (!options.samples && !options.vectorised).then(|| content(columns, HEAD, options)).transpose()?;
    let head = head.filter(|head| head.is_edge_list(&options.for_data()));
    let context =
        Context { options, run, label: "0", nodes: None, columns: head.is_some().then_some(&cells) };
    let content = head.map_or_else(|| content(columns, usize::MAX, options), Ok)?;
    let read = crate::read::series(content, "the table", &context, account("table"))?;
    annotate(read.into(), options)
}

/// A table of measurements for each scan, placed and described by the `design`.
pub fn tables(
    tables: Vec<Vec<(&str, Column)>>,
    design: &Design,
    options: &ReadOptions,
    run: &Run,
) -> Result<Reading> {
    let options = &ReadOptions { samples: true, ..options.clone() };
    check(options, &["columns", "transpose"])?;
    options.for_data().check_roles("a scan", &[Role::Time])?;
    let context = Context { options, run, label: "0", nodes: None, columns: None };
    let read = |columns: Vec<_>, account: &mut Account| {
        content(&columns, usize::MAX, options)?.samples(&context, account)
    };
    recordings(tables, read, design, options, account("tables"))
}

/// The table as text, which ends with the first row that takes it past so many `bytes`.
fn content(columns: &[(&str, Column)], bytes: usize, options: &ReadOptions) -> Result<Content> {
    let rows = columns.first().map_or(0, |(_, column)| column.len());
    if columns.iter().any(|(_, column)| column.len() != rows) {
        return Err(ErrorKind::Options.error("the columns differ in length", "give each one cell per row"));
    }
    let (mut text, mut buffer) = (Text::default(), String::new());
    columns.iter().for_each(|(name, _)| text.cell(name.as_bytes()));
    text.end_row();
    // A row of empty cells would be skipped, but an observation without values keeps its place.
    let missing: &[u8] = if options.samples || options.vectorised { b"NaN" } else { b"" };
    let cells = Vec::from_iter(columns.iter().map(|column| column.1));
    for row in 0..rows {
        if row >= HEAD_ROWS && text.0.len() > bytes {
            break;
        }
        spell_row(&cells, row, missing, &mut buffer, &mut text);
    }
    let mut table = Table::typed(text.0.into())?;
    for (place, (_, column)) in columns.iter().enumerate() {
        if let Column::Ordered(_, levels) = column {
            table.orders.push((place, levels.to_vec()));
        }
    }
    Ok(Content::Table(table))
}

/// An edge list.
pub fn events(events: &Events, options: &ReadOptions) -> Result<Reading> {
    check(options, &[])?;
    let rows = events.source.len();
    let lengths =
        [Some(events.target.len()), events.time.map(|time| time.len()), events.weight.map(<[_]>::len)];
    if lengths.into_iter().flatten().any(|length| length != rows) {
        return Err(ErrorKind::Options.error("the columns differ in length", "give each one cell per row"));
    }
    let mut into = Collector::new(account("event table"), options);
    into.has_events = events.time.is_some();
    let mut buffer = String::new();
    let mut add = |row: usize| {
        into.at(events.time.as_ref().map_or(b"0", |time| time.spell(row, &mut buffer)), row as u64 + 1)?;
        let source = into.nodes.node(Side::Source, events.source.spell(row, &mut buffer))?;
        let target = into.nodes.node(Side::Target, events.target.spell(row, &mut buffer))?;
        let weight = events.weight.map_or(1.0, |weights| weights[row]);
        into.push(source, target, if options.ignores_weights() { f64::from(weight != 0.0) } else { weight })
    };
    (0..rows).try_for_each(|row| add(row).map_err(|error| error.at_line(row as u64 + 1)))?;
    into.finish(options).and_then(|read| annotate(read.into(), options))
}

/// A unit per graph, placed and described by the `design`.
pub fn graphs(graphs: &[Graph], design: &Design, options: &ReadOptions) -> Result<Reading> {
    check(options, &[])?;
    if options.samples || options.bipartite {
        let hint = "give measurements as arrays, and two sets as a table of edges or as arrays";
        return Err(ErrorKind::Options.error("`samples` and `bipartite` do nothing for graphs", hint));
    }
    let collect = |graph: &Graph| {
        let mut into = Collector::default();
        let nodes = into.declare(Side::Source, &graph.nodes)?;
        into.network("0")?;
        for &(source, target, weight) in &graph.edges {
            let outside = || {
                ErrorKind::Malformed.error(
                    format!("the edge ({source}, {target}) is not among {} nodes", nodes.len()),
                    "name every node",
                )
            };
            let (&source, &target) =
                nodes.get(source as usize).zip(nodes.get(target as usize)).ok_or_else(outside)?;
            into.push_tie(source, target, weight, graph.directed)?;
        }
        Ok(into)
    };
    units(graphs, collect, design, options, account("graphs"))
}

/// A unit per array, placed and described by the `design`: matrices or, with `options.samples`, scans.
pub fn scans(scans: Vec<(Array, Names)>, design: &Design, options: &ReadOptions) -> Result<Reading> {
    check(options, &["transpose"])?;
    let account = account("arrays");
    if !options.samples {
        let collect = |(array, names): &(Array, Names)| {
            let mut into = Collector::new(Account::default(), options);
            array.stack(false, options, &mut into)?.collect(names, &mut into).map(|()| into)
        };
        return units(&scans, collect, design, options, account);
    }
    let read = |(array, names), account: &mut Account| Samples::new(array, names, options, account);
    recordings(scans, read, design, options, account)
}

fn recordings<T: Send>(
    scans: Vec<T>,
    read: impl Fn(T, &mut Account) -> Result<Samples> + Sync,
    design: &Design,
    options: &ReadOptions,
    mut account: Account,
) -> Result<Reading> {
    let names = item_names(scans.len(), design)?;
    if options.aligned {
        if *design
            != (Design { subject: design.subject.clone(), names: design.names.clone(), ..Design::default() })
        {
            let found = "`aligned` averages over the subjects, so what differs between them has no role";
            return Err(ErrorKind::Options.error(found, "give no time, group, stratum or covariate"));
        }
        let recording = |(name, scan): (String, _)| {
            read(scan, &mut account).map_err(|error| error.in_file(&name)).map(|own| (name, own))
        };
        let recordings = names.into_iter().zip(scans).map(recording).collect::<Result<_>>()?;
        return annotate(crate::samples::aligned(recordings, options, account)?.into(), options);
    }
    let (order, layout) = design.arrange(&names, options, &mut account)?;
    let mut scans: Vec<_> = scans.into_iter().map(Some).collect();
    let ordered: Vec<_> =
        order.into_iter().filter_map(|index| Some((&names[index], scans[index].take()?))).collect();
    let reduce = |(name, scan): (&String, _)| {
        let mut account = Account::default();
        let samples = read(scan, &mut account).map_err(|error| error.in_file(name))?;
        Ok(Scan::new(name.clone(), samples, account, options))
    };
    let reduced: Vec<Result<Scan>> = ordered.into_par_iter().map(reduce).collect();
    cohort::series(reduced.into_iter().collect::<Result<_>>()?, layout, options, account)
        .and_then(|read| annotate(read.into(), options))
}

fn units<T>(
    items: &[T],
    collect: impl Fn(&T) -> Result<Collector>,
    design: &Design,
    options: &ReadOptions,
    mut account: Account,
) -> Result<Reading> {
    if options.vectorised {
        return Err(
            ErrorKind::Options.error("`vectorised` takes one table", "give it a row for each network")
        );
    }
    let names = item_names(items.len(), design)?;
    let (order, layout) = design.arrange(&names, options, &mut account)?;
    let part = |index: usize| {
        Ok((names[index].clone(), collect(&items[index]).map_err(|error| error.in_file(&names[index]))?))
    };
    let parts: Vec<_> = order.into_iter().map(part).collect::<Result<_>>()?;
    Collector::units(parts.into_iter(), layout, options, account)
        .and_then(|read| annotate(read.into(), options))
}

fn item_names(count: usize, design: &Design) -> Result<Vec<String>> {
    Design { names: design.names.clone(), ..Design::default() }.check(count, "items")?;
    let numbers = || numbered(count).iter().map(|index| format!("item {index}")).collect();
    Ok(design.names.clone().unwrap_or_else(numbers))
}
