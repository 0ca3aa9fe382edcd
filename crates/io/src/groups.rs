//! The user's own partition of the nodes, and labels to show in place of their names.

use blockshift_network::{Factor, Nodes};
use foldhash::HashMap;

use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::formats::roles::first_named;
use crate::labels::{address, alike, tidy, whole_number};
use crate::table::Line;
use crate::table::number::is_missing;
use crate::{Account, ReadOptions, Reading};

/// Header names, likeliest first.
const NODES: &str = "node id nodeid index roi region gene name";
const GROUPS: &str = "group community network class module cluster party department team";
const LABELS: &str = "label name";
/// The group of the nodes that the table gives none.
const UNGROUPED: &str = "(no group)";

/// The last step of every reading: gives the nodes the groups and labels that the options name, and notes slips.
pub fn annotate(mut reading: Reading, options: &ReadOptions) -> Result<Reading> {
    if let Some(table) = &options.groups {
        let nodes =
            table.read("groups", |lines| describe(reading.series.nodes(), lines, &mut reading.account))?;
        reading.files.extend(table.path().cloned());
        reading.series = reading.series.with_nodes(nodes)?;
    }
    let (nodes, layout) = (reading.series.nodes(), reading.series.layout());
    let factors = [
        ("groups", nodes.groups().or(layout.group.as_ref())),
        ("subjects", layout.subject.as_ref()),
        ("strata", layout.stratum.as_ref()),
    ];
    let levels = factors.into_iter().filter_map(|(kind, factor)| Some((kind, &factor?.levels[..])));
    for (kind, names) in [("nodes", nodes.names())].into_iter().chain(levels) {
        if let Some((one, other)) = alike(names) {
            reading.account.note(format!("{} and {} are taken as two {kind}.", quoted(one), quoted(other)));
        }
    }
    Ok(reading)
}

fn describe(nodes: &Nodes, lines: &[Line], account: &mut Account) -> Result<Nodes> {
    let (rows, node, group, label) = columns(nodes, lines)?;
    let unused =
        lines[0].cells.iter().enumerate().filter(|(column, _)| ![Some(node), label].contains(&Some(*column)));
    if group.is_none() && unused.clone().next().is_some() {
        let names = some_of(unused.map(|(_, name)| name));
        account.note(format!("The table of groups gives only labels. To use one of its other columns ({names}), call it \"group\"."));
    }
    let rows = match_rows(nodes, rows, node, [group, label], account)?;
    let cells = |column: usize| {
        rows.iter()
            .map(move |row| row.map(|row| row.cell(column)).filter(|cell| !is_missing(cell.as_bytes())))
    };
    let mut described = nodes.clone();
    if let Some(column) = group {
        let groups: Vec<String> = cells(column).map(|cell| tidy(cell.unwrap_or(UNGROUPED))).collect();
        described = described.with_groups(Factor::new(&groups));
    }
    if let Some(column) = label {
        let labels = cells(column).zip(nodes.names()).map(|(cell, name)| tidy(cell.unwrap_or(name)));
        described = described.with_labels(distinct(labels.collect(), nodes.names()));
    }
    Ok(described)
}

fn find(nodes: &Nodes, cell: &str) -> Option<usize> {
    nodes.find(&tidy(cell)).or_else(|| nodes.find(whole_number(cell).or(address(cell))?))
}

/// The rows below any header, the column of the node, and those of its group and its label.
type Columns<'a> = (&'a [Line], usize, Option<usize>, Option<usize>);

fn columns<'a>(nodes: &Nodes, lines: &'a [Line]) -> Result<Columns<'a>> {
    let hint = "give it a header with node, and group or label or both";
    let [header, rows @ ..] = lines else {
        return Err(ErrorKind::Malformed.error("the table is empty", hint));
    };
    let node = first_named(header, NODES);
    let other = |names| first_named(header, names).filter(|&column| column != node.unwrap_or(0));
    match (other(GROUPS), other(LABELS)) {
        (None, None) if header.cells.len() == 2 => {
            let has_header = node.is_some() || find(nodes, header.cell(0)).is_none();
            let node = node.unwrap_or(0);
            Ok((if has_header { rows } else { lines }, node, Some(1 - node), None))
        }
        (None, None) => {
            let found = format!("none of the columns {} is a group or a label", some_of(&header.cells));
            Err(ErrorKind::Malformed.error(found, hint))
        }
        (group, label) => Ok((rows, node.unwrap_or(0), group, label)),
    }
}

/// Each node's row. The table may list more nodes than the series has, but must list most of those.
fn match_rows<'a>(
    nodes: &Nodes,
    rows: &'a [Line],
    column: usize,
    used: [Option<usize>; 2],
    account: &mut Account,
) -> Result<Vec<Option<&'a Line>>> {
    let mut row_of: Vec<Option<&Line>> = vec![None; nodes.len()];
    for row in rows {
        let Some(node) = find(nodes, row.cell(column)) else { continue };
        let differs = |earlier: &Line| used.iter().flatten().any(|&at| earlier.cell(at) != row.cell(at));
        if row_of[node].replace(row).is_some_and(differs) {
            let found = format!("{} is listed twice, in different ways", quoted(row.cell(column)));
            return Err(ErrorKind::Malformed.error(found, "give each node one row").at_line(row.number));
        }
    }
    let unlisted: Vec<&String> =
        nodes.names().iter().zip(&row_of).filter(|(_, row)| row.is_none()).map(|(name, _)| name).collect();
    // An atlas that counts from 1 matches all but one of the columns that count from 0, and each wrongly.
    let is_shifted = unlisted == ["0"]
        && nodes.names() == Nodes::numbered(nodes.len()).names()
        && rows.iter().any(|row| row.cell(column).parse() == Ok(nodes.len()));
    if is_shifted {
        return Err(ErrorKind::Ambiguous.error(
            "the table counts the nodes from 1, but the input's are counted from 0",
            "count from 0 in the table, or name the input's nodes with `names`",
        ));
    }
    if 2 * unlisted.len() > nodes.len() {
        let found = format!("the table lists only {} of {} nodes", nodes.len() - unlisted.len(), nodes.len());
        let hint = format!("spell them as the input does: {}", some_of(unlisted));
        return Err(ErrorKind::Malformed.error(found, hint));
    }
    if !unlisted.is_empty() {
        account.note(format!("The table of groups does not list {}.", some_of(unlisted)));
    }
    Ok(row_of)
}

/// A label that several nodes share gets each one's name added.
fn distinct(labels: Vec<String>, names: &[String]) -> Vec<String> {
    let mut counts = HashMap::<&str, usize>::default();
    labels.iter().for_each(|label| *counts.entry(label).or_default() += 1);
    let own = |(label, name): (&String, &String)| {
        if counts[label.as_str()] > 1 { format!("{label} ({name})") } else { label.clone() }
    };
    labels.iter().zip(names).map(own).collect()
}
