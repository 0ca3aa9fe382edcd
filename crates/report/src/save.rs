//! Writing a result into a folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::Report;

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
}

/// Writes `result.json` and the CSV tables into `folder`, leaving the `inputs` alone.
pub fn save(report: &impl Report, folder: &Path, inputs: &[PathBuf]) -> Result<(), SaveError> {
    let failed = |cause| SaveError::Write { folder: folder.to_owned(), cause };
    let files = files(report).map_err(failed)?;
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let mut targets = files.iter().map(|(name, _)| folder.join(name));
    if let Some(clash) = targets.find(|target| target.canonicalize().is_ok_and(|path| inputs.contains(&path)))
    {
        return Err(SaveError::IsInput(clash));
    }
    replace_all(folder, &files).map_err(failed)
}

fn files(report: &impl Report) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut files = vec![("result.json".to_owned(), serde_json::to_vec_pretty(report)?)];
    for table in report.tables() {
        let mut bytes = Vec::new();
        table.write_csv(&mut bytes)?;
        files.push((format!("{}.csv", table.name), bytes));
    }
    Ok(files)
}

/// Everything is written aside first, so a full disk leaves the earlier output as it was.
fn replace_all(folder: &Path, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let staging = tempfile::tempdir_in(folder)?;
    files.iter().try_for_each(|(name, bytes)| fs::write(staging.path().join(name), bytes))?;
    files.iter().try_for_each(|(name, _)| fs::rename(staging.path().join(name), folder.join(name)))
}
