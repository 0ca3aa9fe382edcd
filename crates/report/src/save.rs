//! Writing a result into a folder.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::Report;

/// Lists the files of the last run, so that the next can remove those it does not replace, and no others.
const LEDGER: &str = ".blockshift-files";

/// The content of each file of a saved result, by its name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A result could not be saved. Earlier output is still whole.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// The file system refused.
    #[error("cannot write to {}: {cause}\nhint: give --out a folder that can be written", folder.display())]
    Write {
        /// The output folder.
        folder: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// One of the files to write is an input.
    #[error("{} is an input, and would be overwritten\nhint: give --out another folder", .0.display())]
    IsInput(PathBuf),
    /// A folder has the name of a file to write.
    #[error("{} is a folder, where a file would be written\nhint: give --out another folder", .0.display())]
    IsFolder(PathBuf),
}

/// Writes `report.html`, `result.json`, the CSV tables and the SVG figures into `folder`, and removes what is
/// left of an earlier result there. The `inputs` are left alone.
pub fn save(report: &impl Report, folder: &Path, inputs: &[PathBuf]) -> Result<(), SaveError> {
    let files = files(report).map_err(|cause| SaveError::Write { folder: folder.to_owned(), cause })?;
    save_files(&files, folder, inputs)
}

/// Does what [`save`] does, with [`files`] that were made earlier.
pub fn save_files(files: &Files, folder: &Path, inputs: &[PathBuf]) -> Result<(), SaveError> {
    let failed = |cause| SaveError::Write { folder: folder.to_owned(), cause };
    // Until the folder exists, a path through it such as new/../truth.csv cannot be resolved.
    fs::create_dir_all(folder).map_err(failed)?;
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
    for target in files.keys().map(|name| folder.join(name)) {
        if is_input(&target) {
            return Err(SaveError::IsInput(target));
        }
        if target.is_dir() {
            return Err(SaveError::IsFolder(target));
        }
    }
    let mut stale = left_over(folder, files);
    stale.retain(|path| !is_input(path));
    replace_all(folder, files).and_then(|()| stale.iter().try_for_each(fs::remove_file)).map_err(failed)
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
    let ledger: String = files.keys().flat_map(|name| [name, "\n"]).collect();
    files.insert(LEDGER.to_owned(), ledger.into_bytes());
    Ok(files)
}

/// The files of the last run that this one does not replace. One that was edited since is the user's own.
fn left_over(folder: &Path, files: &Files) -> Vec<PathBuf> {
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let ledger = folder.join(LEDGER);
    let names = fs::read_to_string(&ledger).unwrap_or_default();
    let is_plain = |name: &str| Path::new(name).file_name() == Some(OsStr::new(name));
    let names = names.lines().filter(|name| is_plain(name) && !files.contains_key(*name));
    names
        .map(|name| folder.join(name))
        .filter(|path| path.is_file() && modified(path) <= modified(&ledger))
        .collect()
}

/// Everything is written aside first, so a full disk leaves the earlier output as it was.
fn replace_all(folder: &Path, files: &Files) -> io::Result<()> {
    let staging = tempfile::tempdir_in(folder)?;
    // In reverse order the ledger comes last, and so is no older than any file that it lists.
    files.iter().rev().try_for_each(|(name, bytes)| fs::write(staging.path().join(name), bytes))?;
    files.keys().try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))
}
