//! Writing a result into a folder.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use blockshift::io::{ReadError, write};

use crate::Report;

/// The content of each file of a saved result, by its name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Writes `report.html`, `result.json`, the CSV tables and the SVG figures into `folder`, and removes what is
/// left of an earlier result there. It writes nothing if that would replace one of the `inputs`, or a file
/// that is the user's own.
pub fn save(report: &impl Report, folder: &Path, inputs: &[PathBuf]) -> Result<(), ReadError> {
    write::folder(&files(report)?, folder, inputs)
}

/// What [`save`] writes.
pub fn files(report: &impl Report) -> io::Result<Files> {
    let page = report.page();
    let mut files = Files::from([
        ("report.html".to_owned(), page.html().into_bytes()),
        ("result.json".to_owned(), serde_json::to_vec_pretty(report)?),
    ]);
    files.extend(page.figures().map(|(name, svg)| (format!("{name}.svg"), svg.into_bytes())));
    for table in report.tables() {
        table.write_csv(files.entry(format!("{}.csv", table.name)).or_default())?;
    }
    Ok(files)
}
