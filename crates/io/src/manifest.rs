//! A table with one row per file.

use std::path::{Path, PathBuf};

use blockshift_network::{Covariate, Factor};
use foldhash::HashSet;

use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::formats::{self, roles::TIMES, roles::first_named};
use crate::table::number::{Notation, is_missing, is_number};
use crate::table::{Line, find_column};
use crate::{Account, Columns, Design, ReadOptions, Role};

/// Header names, likeliest first. A group or a stratum changes the question, so neither is guessed.
const USUAL_NAMES: [(Role, &str); 5] = [
    (Role::File, "file path filename filepath"),
    (Role::Time, TIMES),
    (Role::Subject, "subject participantid subjectid participant subid sub subj"),
    (Role::Group, "group"),
    (Role::Stratum, "stratum"),
];

/// The files that a manifest lists, and what it says about them.
pub fn read(path: &Path, options: &ReadOptions, account: &mut Account) -> Result<(Vec<PathBuf>, Design)> {
    let table = formats::table(path, account)?;
    let header = table.first_row();
    let notation = |rows: &[Line], column: usize| {
        Notation::of(rows.iter().map(|row| row.cell(column)), false, options.decimal)
    };
    let mut rows = table.into_lines(header.number)?;
    let width = header.cells.len();
    if let Some(long) = rows.iter().find(|row| row.cells.iter().skip(width).any(|cell| !cell.is_empty())) {
        let found = format!("the row has {} cells, but the header has {width}", long.cells.len());
        return Err(ErrorKind::Malformed
            .error(found, "put quotes around cells that hold the delimiter")
            .at_line(long.number));
    }
    let roles = roles(&header, options)?;
    let adjusted: Vec<usize> =
        options.adjust.iter().map(|name| find_column(name, Some(&header), width)).collect::<Result<_>>()?;
    let needed: Vec<usize> = roles.iter().flatten().chain(&adjusted).copied().collect();
    drop_incomplete(&mut rows, &needed, &header, account)?;
    let used = USUAL_NAMES
        .iter()
        .zip(roles)
        .filter_map(|((role, _), column)| Some((*role, header.cell(column?).to_owned())));
    account.columns = Some(Columns(used.collect()).to_string());
    let [file, time, subject, group, stratum] = roles;
    if time.is_none() {
        account.note("No column holds a time, so the files keep their order; --columns time=… names one.");
    }
    let texts = |column: usize| rows.iter().map(|row| row.cell(column).to_owned()).collect::<Vec<_>>();
    let times = |column: usize| -> Result<Vec<String>> {
        let notation = notation(&rows, column)?;
        Ok(rows.iter().map(|row| notation.plain(row.cell(column))).collect())
    };
    let mut design = Design {
        time: time.map(times).transpose()?,
        subject: subject.map(texts),
        group: group.map(texts),
        stratum: stratum.map(texts),
        covariates: Vec::new(),
    };
    for column in adjusted {
        design.covariates.extend(covariates(header.cell(column), &rows, column, notation(&rows, column)?)?);
    }
    Ok((files(path.parent().unwrap_or(Path::new("")), &rows, file, &header, options)?, design))
}

fn roles(header: &Line, options: &ReadOptions) -> Result<[Option<usize>; 5]> {
    let mut columns = [None; 5];
    for (column, (role, names)) in columns.iter_mut().zip(USUAL_NAMES) {
        *column = match options.column(role) {
            Some(wanted) => Some(find_column(wanted, Some(header), header.cells.len())?),
            None if role == Role::File && options.pattern.is_some() => None,
            None => first_named(header, names),
        };
    }
    Ok(columns)
}

fn drop_incomplete(
    rows: &mut Vec<Line>,
    needed: &[usize],
    header: &Line,
    account: &mut Account,
) -> Result<()> {
    for &column in needed {
        let lacking: Vec<Line> = rows.extract_if(.., |row| is_missing(row.cell(column).as_bytes())).collect();
        if !lacking.is_empty() {
            let lines = some_of(lacking.iter().map(|row| row.number.to_string()));
            account
                .note(format!("Left out the rows that have no {}, on lines {lines}.", header.cell(column)));
        }
    }
    if rows.is_empty() {
        return Err(ErrorKind::Malformed
            .error("the manifest has no complete row", "give it a header, and a row for each file"));
    }
    Ok(())
}

/// A column of numbers is one covariate; a column of words is one for each level but the first.
fn covariates(name: &str, rows: &[Line], column: usize, notation: Notation) -> Result<Vec<Covariate>> {
    let cells: Vec<&str> = rows.iter().map(|row| row.cell(column)).collect();
    if 2 * cells.iter().filter(|cell| is_number(cell)).count() > cells.len() {
        let value = |row: &Line| {
            notation.parse(row.cell(column).as_bytes()).filter(|value| value.is_finite()).ok_or_else(|| {
                let found = format!("the {name} {} is not a number", quoted(row.cell(column)));
                ErrorKind::Malformed
                    .error(found, "correct it, or write n/a to leave the row out")
                    .at_line(row.number)
            })
        };
        return Ok(vec![Covariate {
            name: name.to_owned(),
            values: rows.iter().map(value).collect::<Result<_>>()?,
        }]);
    }
    let Factor { levels, codes } = Factor::new(&cells);
    if 2 * levels.len() > rows.len() {
        let found = format!(
            "{} has {} different values in {} rows, and would explain everything",
            quoted(name),
            levels.len(),
            rows.len()
        );
        return Err(ErrorKind::Options.error(found, "give --adjust numbers, or a few categories"));
    }
    let indicator = |(code, level): (u32, &String)| Covariate {
        name: format!("{name}={level}"),
        values: codes.iter().map(|&own| f64::from(own == code)).collect(),
    };
    Ok((0..).zip(&levels).skip(1).map(indicator).collect())
}

fn files(
    folder: &Path,
    rows: &[Line],
    column: Option<usize>,
    header: &Line,
    options: &ReadOptions,
) -> Result<Vec<PathBuf>> {
    let mut seen = HashSet::default();
    let file = |row: &Line| {
        let name = match (&options.pattern, column) {
            (Some(pattern), _) => fill(pattern, header, row)?,
            (None, Some(column)) => row.cell(column).to_owned(),
            (None, None) => {
                let hint =
                    "name it with --columns file=…, or build paths with --pattern \"{participant_id}.tsv\"";
                return Err(ErrorKind::Options
                    .error(format!("none of the columns {} is the file", some_of(&header.cells)), hint));
            }
        };
        if !seen.insert(name.clone()) {
            let found = format!("{} is listed twice", quoted(name));
            return Err(ErrorKind::Malformed.error(found, "give each row its own file").at_line(row.number));
        }
        Ok(folder.join(name))
    };
    rows.iter().map(file).collect()
}

/// The pattern with the row's cell in place of each `{column}`.
fn fill(pattern: &str, header: &Line, row: &Line) -> Result<String> {
    let (mut path, mut rest) = (String::new(), pattern);
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
    {
        path.extend([before, row.cell(find_column(name, Some(header), header.cells.len())?)]);
        rest = after;
    }
    Ok(path + rest)
}
