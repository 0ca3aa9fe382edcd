//! Finished replicates on disk, one line each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// What one method scored on one series.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reading {
    pub method: String,
    pub measure: String,
    pub value: f64,
}

impl Reading {
    pub fn new(method: &str, measure: &str, value: impl Into<f64>) -> Self {
        Self { method: method.to_owned(), measure: measure.to_owned(), value: value.into() }
    }
}

/// A design's label and a replicate's number.
type Key = (String, u64);

/// One procedure's readings in one experiment.
pub struct Journal {
    file: File,
    entries: Mutex<HashMap<Key, Vec<Reading>>>,
}

impl Journal {
    /// Opens or starts a journal. A last line that an interruption cut short is dropped.
    pub fn open(path: &Path, fresh: bool) -> Result<Self> {
        let place = || format!("{}\nhint: --fresh starts it again", path.display());
        let file = File::options().read(true).append(true).create(true).open(path).with_context(place)?;
        let text = if fresh { String::new() } else { io::read_to_string(&file).with_context(place)? };
        let whole = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
        file.set_len(whole.len() as u64)?;
        let entries = whole.lines().map(serde_json::from_str::<(Key, _)>).collect::<Result<_, _>>();
        Ok(Self { file, entries: Mutex::new(entries.with_context(place)?) })
    }

    pub fn get(&self, design: &str, replicate: u64) -> Option<Vec<Reading>> {
        self.entries
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&(design.to_owned(), replicate))
            .cloned()
    }

    pub fn add(&self, design: &str, replicate: u64, readings: Vec<Reading>) -> Result<()> {
        let key = (design.to_owned(), replicate);
        let line = serde_json::to_string(&(&key, &readings))? + "\n";
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        (&self.file).write_all(line.as_bytes())?;
        entries.insert(key, readings);
        Ok(())
    }
}
