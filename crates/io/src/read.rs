//! From paths to a series.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use blockshift_network::{Series, natural_order};
use blockshift_resample::Run;

use rayon::prelude::*;

use crate::cohort;
use crate::collector::Collector;
use crate::error::{ErrorKind, Result, some_of};
use crate::file::Stream;
use crate::folder::{expand, labels, rotated_copy};
use crate::formats::{Content, Context};
use crate::groups::annotate;
use crate::labels::{tidy, utf8};
use crate::parts::Parts;
use crate::samples::Scan;
use crate::{Account, Design, ReadOptions, Reading, Role, SideTable, limits, manifest, samples, side_table};

/// Reads files, or the files of a folder, as one series. The path `-` is standard input.
pub fn read(paths: &[PathBuf], options: &ReadOptions, run: &Run) -> Result<Reading> {
    options.check()?;
    let nodes = options
        .names
        .as_deref()
        .map(|path| node_names(path).map_err(|error| error.in_file(path.display())))
        .transpose()?;
    let context = Context { options, run, label: "0", nodes: nodes.as_deref(), columns: None };
    let mut account = Account::default();
    let mut files;
    let (series, account) = match paths {
        [path] if options.manifest => {
            let listed = manifest::read(path, options, &mut account);
            let design;
            (files, design) = listed.map_err(|error| error.in_file(path.display()))?;
            scans(&files, &design, &context, account).map_err(|error| error.in_file(path.display()))?
        }
        _ if options.manifest => {
            return Err(ErrorKind::Options.error("`manifest` takes one table", "list every file in it"));
        }
        _ => {
            files = expand(paths, &mut account)?;
            match &files[..] {
                [file] => Stream::open(file)
                    .and_then(|stream| single(stream, &file.display().to_string(), &context, account))
                    .map_err(|error| error.in_file(file.display()))?,
                _ if options.vectorised => {
                    return Err(
                        ErrorKind::Options.error("`vectorised` takes one table", "join the rows in one file")
                    );
                }
                _ if options.samples => scans(
                    &files,
                    &Design { time: Some(labels(&files)), ..Design::default() },
                    &context,
                    account,
                )?,
                _ => several(&files, &context, account)?,
            }
        }
    };
    let tables = options.conditions.iter().chain(&options.design).filter_map(SideTable::path);
    files.extend(paths.iter().chain(&options.names).chain(tables).cloned());
    annotate(Reading { series, account, files }, options)
}

/// Reads a file that is already in memory.
pub fn read_bytes(bytes: Vec<u8>, options: &ReadOptions, run: &Run) -> Result<Reading> {
    options.check()?;
    let context = Context { options, run, label: "0", nodes: None, columns: None };
    let read = single(Stream::from(bytes).expanded()?, "the input", &context, Account::default())?;
    annotate(read.into(), options)
}

/// Every row of a small table in any dialect, its header included, with names spelled as the nodes' are.
pub fn read_table(path: &Path) -> Result<Vec<Vec<String>>> {
    let lines = side_table::lines(path);
    Ok(lines
        .map_err(|error| error.in_file(path.display()))?
        .into_iter()
        .map(|line| line.cells.iter().map(|cell| tidy(cell)).collect())
        .collect())
}

fn single(stream: Stream, name: &str, context: &Context, mut account: Account) -> Result<(Series, Account)> {
    let content = Content::new(stream, context.options, &mut account)?;
    series(content, name, context, account)
}

/// The series of one file's content.
pub(crate) fn series(
    content: Content,
    name: &str,
    context: &Context,
    mut account: Account,
) -> Result<(Series, Account)> {
    let options = context.options;
    match content {
        content if options.vectorised => {
            let rows = content.samples(&Context { nodes: None, ..*context }, &mut account)?;
            rows.into_networks(context.names(None, None), options, account)
        }
        Content::Store(series) => {
            let as_stored = ReadOptions { directed: series.is_directed(), ..ReadOptions::default() };
            let options = ReadOptions {
                directed: options.directed || as_stored.directed,
                samples: false,
                groups: None,
                bipartite: options.bipartite && series.nodes().sides().is_none(),
                ..options.clone()
            };
            if options == as_stored {
                return Ok((series, account));
            }
            Content::Store(series).networks(context, account)?.finish(&options)
        }
        content if options.samples => content.samples(context, &mut account)?.into_series(options, account),
        content => {
            let mut all = Collector::default();
            all.append(name.to_owned(), content.networks(context, account)?)?;
            all.finish(options)
        }
    }
}

/// Files of networks, each with its own times or named for one.
fn several(files: &[PathBuf], context: &Context, account: Account) -> Result<(Series, Account)> {
    let parts = if context.options.design.is_some() { None } else { Parts::of(files)? };
    let labels = parts.as_ref().map_or_else(|| labels(files), |parts| parts.labels.clone());
    let read = each_outcome(files, context, |index, content, account| {
        content.networks(&Context { label: &labels[index], ..*context }, account)
    })?;
    let (mut all, mut empty) = (Collector::new(account, context.options), Vec::new());
    for (file, part) in files.iter().zip(read) {
        match part {
            Err(error) if error.kind == ErrorKind::Empty && empty.len() + 1 < files.len() => {
                empty.push(file.display().to_string());
            }
            part => all
                .append(file.display().to_string(), part?)
                .map_err(|error| error.in_file(file.display()))?,
        }
    }
    if let Some(parts) = parts {
        parts.join(&mut all)?;
    } else if let Some(copy) = rotated_copy(files).filter(|_| !all.has_events) {
        let found =
            "this is a rotated copy, whose number counts back in time, and it has no times of its own";
        return Err(ErrorKind::Ambiguous.error(found, "name each file for its date").in_file(copy.display()));
    }
    if !empty.is_empty() {
        all.account.note(format!("Files without rows were left out: {}.", some_of(empty)));
    }
    all.finish(context.options)
}

/// A unit per file, as time series or as ready networks.
fn scans(
    files: &[PathBuf],
    design: &Design,
    context: &Context,
    mut account: Account,
) -> Result<(Series, Account)> {
    let names: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
    let given = context.options;
    let context = &Context { options: &ReadOptions { design: None, ..given.for_data() }, ..*context };
    let options = context.options;
    options.check_roles("a scan", &[Role::Time])?;
    if options.aligned {
        let read = each_file(files, context, |_, content, mut account| {
            Ok((content.samples(context, &mut account)?, account))
        })?;
        let (recordings, accounts): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        accounts.into_iter().for_each(|own| account.merge(own));
        let mut recordings: Vec<_> = names.into_iter().zip(recordings).collect();
        recordings.sort_by(|a, b| natural_order(&a.0, &b.0));
        return samples::aligned(recordings, given, account);
    }
    let (order, layout) = design.arrange(&names, given, &mut account)?;
    let files: Vec<PathBuf> = order.iter().map(|&scan| files[scan].clone()).collect();
    if options.samples {
        let scans = each_file(&files, context, |unit, content, mut account| {
            let samples = content.samples(context, &mut account)?;
            Ok(Scan::new(names[order[unit]].clone(), samples, account, options))
        })?;
        return cohort::series(scans, layout, options, account);
    }
    let parts = each_file(&files, context, |_, content, account| content.networks(context, account))?;
    Collector::units(order.iter().map(|&scan| names[scan].clone()).zip(parts), layout, options, account)
}

/// Reads the files in parallel. The first fault in their order is the one reported.
fn each_file<T: Send>(
    files: &[PathBuf],
    context: &Context,
    read: impl Fn(usize, Content, Account) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    each_outcome(files, context, read)?.into_iter().collect()
}

fn each_outcome<T: Send>(
    files: &[PathBuf],
    context: &Context,
    read: impl Fn(usize, Content, Account) -> Result<T> + Sync,
) -> Result<Vec<Result<T>>> {
    limits::SNAPSHOTS.check(files.len())?;
    let done = AtomicU64::new(0);
    let one = |(index, file): (usize, &PathBuf)| {
        context.run.report("reading", done.fetch_add(1, Ordering::Relaxed), files.len() as u64)?;
        let mut account = Account::default();
        let content = Content::open(file, context.options, &mut account);
        content
            .and_then(|content| read(index, content, account))
            .map_err(|error| error.in_file(file.display()))
    };
    Ok(files.par_iter().enumerate().map(one).collect())
}

/// Names, one to a line or all on one.
fn node_names(path: &Path) -> Result<Vec<String>> {
    let bytes = Stream::open(path)?.decoded()?.into_bytes()?;
    let text = utf8(&bytes)?.trim();
    let separators: &[char] = if text.contains(['\n', '\r']) { &['\n', '\r'] } else { &[',', ';', '\t'] };
    Ok(text
        .split(separators)
        .map(|name| name.trim().trim_matches('"').to_owned())
        .filter(|name| !name.is_empty())
        .collect())
}
