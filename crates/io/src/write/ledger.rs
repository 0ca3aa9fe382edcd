//! The record of the files that Blockshift wrote into a folder, which are the only ones it may replace.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use flate2::CrcReader;

/// Tells an edited file from the one that was written: its CRC-32 and its length.
pub fn checksum(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    let mut reader = CrcReader::new(file);
    let length = io::copy(&mut reader, &mut io::sink())?;
    Ok(format!("{:08x}-{length}", reader.crc().sum()))
}

/// A line of checksum and name for each file. It is locked while open, so that runs take turns.
pub struct Ledger {
    file: File,
    pub checksums: BTreeMap<String, String>,
}

impl Ledger {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Some network file systems have no locks. A line lost there costs a refusal, and no data.
        let _ = file.lock();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let entries = text.lines().filter_map(|line| line.split_once(' '));
        let plain = entries.filter(|(_, name)| Path::new(name).file_name() == Some(OsStr::new(name)));
        Ok(Self { file, checksums: plain.map(|(sum, name)| (name.to_owned(), sum.to_owned())).collect() })
    }

    pub fn save(mut self) -> io::Result<()> {
        let text: String = self.checksums.iter().map(|(name, sum)| format!("{sum} {name}\n")).collect();
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }
}
