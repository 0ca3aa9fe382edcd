//! From paths to a series.

use std::path::PathBuf;

use blockshift_resample::Run;

use crate::collector::Collector;
use crate::error::Result;
use crate::file::Stream;
use crate::formats::{self, Context};
use crate::{ReadOptions, Reading};

/// Reads files, or the files of a folder, as one series. The path `-` is standard input.
pub fn read(paths: &[PathBuf], options: &ReadOptions, run: &Run) -> Result<Reading> {
    options.check()?;
    let mut all = Collector::default();
    for (index, path) in paths.iter().enumerate() {
        let context = Context { options, run, label: &index.to_string() };
        let part = Stream::open(path).and_then(|stream| formats::networks(stream, &context));
        all.append(path.display().to_string(), part.map_err(|error| error.in_file(path.display()))?)?;
    }
    let (series, account) = all.finish(options)?;
    Ok(Reading { series, account, files: paths.to_vec() })
}
