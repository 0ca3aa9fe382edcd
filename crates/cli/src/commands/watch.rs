mod files;
mod named;
mod quiet;
mod watching;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use blockshift::ReadOptions;
use blockshift::io::ReadError;
use blockshift::job::Threads;
use blockshift::watch::{FALSE_ALARM_EVERY, Lock, Watcher};
use blockshift_report::describe_watcher;
use serde_json::Value;

use self::files::{Files, PIECE, Sink};
use self::watching::Watching;
use crate::output::remark;

/// The exit status if an alarm was raised.
const ALARM: u8 = 3;
/// How long to wait before looking for new rows again.
const PAUSE: Duration = Duration::from_millis(250);

/// Judge each new snapshot of a growing log, and raise an alarm when it changes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift watch trips.csv --bin 1d --state trips.state")]
pub struct Args {
    /// Files or a folder; - is standard input, whose rows are judged as they come
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// The least mean number of snapshots between alarms on noise; the first few bursts of a kind come on top
    #[arg(long, value_name = "N", default_value_t = FALSE_ALARM_EVERY)]
    false_alarm_every: u32,
    /// Resume from this file, and save to it, so that each alarm is raised once
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Keep reading an edge list as rows are added to it
    #[arg(long)]
    follow: bool,
    /// No more rows will come for the last snapshot, so judge it too
    #[arg(long, conflicts_with = "follow")]
    finished: bool,
    /// Print each alarm as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    options: ReadOptions,
}

impl Args {
    /// Gives the exit status.
    pub fn run(self) -> Result<u8> {
        let resume = |path: &Path| -> Result<_> {
            let (lock, mut watcher) = (Lock::new(path)?, Watcher::resume(path, self.false_alarm_every)?);
            watcher.insist_on(settings(&self.options)?)?;
            Ok((Some(lock), watcher))
        };
        let (_lock, watcher) = match &self.state {
            Some(path) => resume(path).map_err(in_file(path))?,
            None => (None, Watcher::new(self.false_alarm_every)?),
        };
        let watching = self.threads.install(|| self.watch(watcher))??;
        remark(&describe_watcher(&watching.watcher));
        if let Some(open) = watching.log.open().next() {
            remark(&format!("The snapshot {:?} waits for later rows, or for --finished.", open.label));
        }
        Ok(if watching.has_alarmed { ALARM } else { 0 })
    }

    fn is_stream(&self) -> bool {
        self.follow || self.paths == [Path::new("-")]
    }

    /// Whether the options keep the input from being read row by row.
    fn needs_whole(&self) -> bool {
        let ReadOptions { from, to, top, manifest, samples, vectorised, design, .. } = &self.options;
        [from.is_some(), to.is_some(), top.is_some(), design.is_some(), *manifest, *samples, *vectorised]
            .contains(&true)
    }

    /// Only with a state can the rest of a line come later.
    fn is_all(&self) -> bool {
        self.finished || self.state.is_none()
    }

    /// A log is read row by row, and any other input whole.
    fn watch(&self, watcher: Watcher) -> Result<Watching<'_>> {
        let (mut watching, mut files) = Watching::new(self, watcher)?;
        let needs_whole = self.needs_whole();
        match &self.paths[..] {
            [path] if self.is_stream() => {
                ensure!(
                    !needs_whole,
                    "`from`, `to`, `top` and measurements need a whole file\nhint: leave them out, or give the file without `follow`"
                );
                let is_piped = path == Path::new("-") || path.exists() && !path.is_file();
                ensure!(
                    !path.is_dir(),
                    "`follow` takes one file\nhint: to watch a folder, run again and again with `state`"
                );
                if is_piped {
                    self.pipe(path, &mut watching, &mut files)
                } else {
                    self.follow(path, &mut watching, &mut files)
                }
                .map_err(in_file(path))?;
            }
            [path] if !needs_whole && path.is_file() => {
                if let Err(error) = self.catch_up(path, &mut watching, &mut files) {
                    // What is no log shows before anything is judged, and the reader of whole files knows more forms.
                    if watching.is_log {
                        return Err(in_file(path)(error));
                    }
                    (watching, files) = Watching::new(self, watching.watcher)?;
                    watching.read_whole()?;
                }
            }
            _ => {
                ensure!(
                    !self.follow,
                    "`follow` takes one file\nhint: to watch several, run again and again with `state`"
                );
                // The place up to which rows were read says nothing once the whole has been.
                files = Files::default();
                watching.read_whole()?;
            }
        }
        watching.listen()?;
        watching.save(&files)?;
        Ok(watching)
    }

    fn catch_up(&self, path: &Path, watching: &mut Watching, files: &mut Files) -> Result<()> {
        files.catch_up(path, Some(File::open(path).map_err(ReadError::from)?), watching)?;
        self.pause(watching, files)
    }

    /// The input has nothing more for now.
    fn pause(&self, watching: &mut Watching, files: &mut Files) -> Result<()> {
        let paused = watching.log.pause(&mut files.current.source, &self.options, self.is_all());
        if watching.log.is_settled() {
            watching.check_log()?;
            watching.tell_notes(true);
        }
        paused?;
        watching.judge(&self.options, self.finished)
    }

    fn follow(&self, path: &Path, watching: &mut Watching, files: &mut Files) -> Result<()> {
        // The file must be there at first, but is missing for a moment when it is rotated.
        let mut live = Some(File::open(path).map_err(ReadError::from)?);
        loop {
            files.catch_up(path, live, watching)?;
            watching.rest(files)?;
            thread::sleep(PAUSE);
            live = File::open(path).ok();
        }
    }

    /// Another thread waits for the text, so that this one can notice a silence.
    fn pipe(&self, path: &Path, watching: &mut Watching, files: &mut Files) -> Result<()> {
        let mut input: Box<dyn Read + Send> = match path == Path::new("-") {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path).map_err(ReadError::from)?),
        };
        let (sender, pieces) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut buffer = vec![0; PIECE];
            loop {
                match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    read => {
                        if sender.send(read.map(|count| buffer[..count].to_vec())).is_err() {
                            return;
                        }
                    }
                }
            }
        });
        let source = watching.begin(&mut files.current.source);
        *files = Files::default();
        files.current.source = source;
        loop {
            match pieces.recv_timeout(PAUSE) {
                Ok(piece) => watching.take(&mut files.current.source, &piece.map_err(ReadError::from)?)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.pause(watching, files),
            }
            watching.rest(files)?;
        }
    }
}

/// The input options that are not at their defaults. Moving `to` forward only shows more of the log.
fn settings(options: &ReadOptions) -> Result<BTreeMap<String, String>> {
    let (given, usual) = (serde_json::to_value(options)?, serde_json::to_value(ReadOptions::default())?);
    let spell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let changed = given
        .as_object()
        .into_iter()
        .flatten()
        .filter(|&(name, value)| name != "to" && usual[name] != *value);
    Ok(changed.map(|(name, value)| (name.clone(), spell(value))).collect())
}

fn in_file(path: &Path) -> impl Fn(anyhow::Error) -> anyhow::Error {
    move |error| anyhow!("{}: {error}", path.display())
}
