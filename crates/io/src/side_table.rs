//! Small tables that go with the input: groups of nodes, and the events of a recording.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::table::Line;
use crate::{Account, SideTable, formats};

impl SideTable {
    pub(crate) fn path(&self) -> Option<&PathBuf> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// Hands every row to `understand`, and names the table in its errors.
    pub(crate) fn read<T>(&self, name: &str, understand: impl FnOnce(&[Line]) -> Result<T>) -> Result<T> {
        match self {
            Self::Path(path) => lines(path)
                .and_then(|lines| understand(&lines))
                .map_err(|error| error.in_file(path.display())),
            Self::Rows(rows) => {
                let line = |(number, cells): (u64, &Vec<String>)| Line { number, cells: cells.clone() };
                understand(&(1..).zip(rows).map(line).collect::<Vec<_>>())
                    .map_err(|error| error.in_file(name))
            }
        }
    }
}

/// Every row of a table, its header included.
pub fn lines(path: &Path) -> Result<Vec<Line>> {
    let table = formats::table(path, &mut Account::default())?;
    let first = table.first_row();
    let rest = table.into_lines(first.number)?;
    Ok([first].into_iter().chain(rest).collect())
}
