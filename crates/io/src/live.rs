//! A log that is read as it grows. How to read it is decided once, on its first lines, and each snapshot is given out when
//! later rows show that it is complete. Nothing depends on where the text is cut.

mod backlog;
mod clock;
mod form;
mod naming;
mod rows;
mod tally;

use std::io::Read;
use std::path::PathBuf;

use blockshift_network::{Series, Side, Time};
use serde::{Deserialize, Serialize};

use self::backlog::{Backlog, Bucket, Row};
use self::form::{Form, no_log};
use self::naming::Naming;
pub use self::rows::Source;
use self::rows::{Reader, first_lines, line_count};
use self::tally::Tally;
use crate::error::{ErrorKind, Result};
use crate::file::{HEAD, Stream};
use crate::folder::expand;
use crate::labels::Labels;
use crate::table::number::Notation;
pub use crate::time::steps_between;
use crate::{Account, ReadOptions, limits};

/// Nothing is decided on fewer lines, unless the log ends there.
const LEAST_ROWS: usize = 20;
/// A binary file has a zero among its first so many bytes.
const OPENING: usize = 256;
/// A log is not in time order if more than one row in so many comes after its snapshot has passed.
const DISORDER: usize = 10;

/// What is known of a log, and the rows of its open snapshots. It can be stored, and resumed with the same options.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Log {
    form: Option<Form>,
    naming: Naming,
    /// The lines so far, while they leave the form open, and their length when that was last tried.
    held: Vec<u8>,
    tried: usize,
    backlog: Backlog,
    #[serde(skip)]
    guesses: Option<Account>,
    #[serde(skip)]
    tally: Tally,
}

impl Log {
    /// Whether it has been decided how to read the rows.
    pub fn is_settled(&self) -> bool {
        self.form.is_some()
    }

    /// What was guessed, once after it was.
    pub fn take_guesses(&mut self) -> Option<Account> {
        self.guesses.take()
    }

    /// What is new about rows that were left out. Some of it waits until the run `is_over`.
    pub fn take_notes(&mut self, is_over: bool) -> Vec<String> {
        let Backlog { open, clock, .. } = &self.backlog;
        let is_news = |bucket: &&Bucket| {
            Some(bucket.position) > self.tally.ahead && clock.has_outvoted(bucket.position)
        };
        if let Some(Bucket { label, position, .. }) =
            open.iter().rfind(is_news).filter(|_| self.tally.used > 0)
        {
            self.tally.notes.push(format!(
                "Rows for {label:?} lie ahead of the others, and wait until the log gets there."
            ));
            self.tally.ahead = Some(*position);
        }
        self.tally.take_notes(is_over)
    }

    /// The number of rows that this run has added to open snapshots.
    pub fn used(&self) -> usize {
        self.tally.used
    }

    /// The times of the snapshots that are not complete.
    pub fn open(&self) -> impl Iterator<Item = Time> {
        self.backlog.open.iter().map(|bucket| bucket.time())
    }

    /// Takes the snapshots up to a position as given out already.
    pub fn skip_to(&mut self, position: f64) {
        self.backlog.open.retain(|bucket| bucket.position > position);
        self.backlog.closed = Some(position);
    }

    /// Starts the file that follows another. It may go on in the middle of a row, or repeat rows.
    pub fn begin(&mut self, before: &mut Source) -> Source {
        self.backlog.begin_file();
        let mut source = Source::default();
        source.inherited =
            [std::mem::take(&mut before.inherited), std::mem::take(&mut before.unfinished)].concat();
        source
    }

    /// Reads more of a file. The text may end anywhere.
    pub fn take(&mut self, source: &mut Source, text: &[u8], options: &ReadOptions) -> Result<()> {
        // A writer that outlives the truncation of its file leaves zeros where the old rows were.
        let text = &text[text.iter().take_while(|&&byte| byte == 0).count()..];
        if memchr::memchr(0, text).is_none() {
            source.unfinished.extend(text);
        } else if !self.is_settled()
            && self.held.is_empty()
            && text.iter().take(OPENING).any(|&byte| byte == 0)
        {
            return Err(no_log());
        } else {
            source.unfinished.extend(text.iter().filter(|&&byte| byte != 0));
        }
        let Some(end) = memchr::memrchr(b'\n', &source.unfinished) else {
            return limits::LINE.check(source.unfinished.len());
        };
        let rest = source.unfinished.split_off(end + 1);
        let lines = std::mem::take(&mut source.unfinished);
        self.read(source, &lines, options, false)?;
        source.unfinished.extend(rest);
        Ok(())
    }

    /// All that there is for now has been taken. If that `is_all`, a last line without an end counts too.
    ///
    /// Fails if the rows cannot be read, or if there were many and none was of use.
    pub fn pause(&mut self, source: &mut Source, options: &ReadOptions, is_all: bool) -> Result<()> {
        if !self.is_settled() {
            let text = [&self.held[..], &source.unfinished].concat();
            let is_short = line_count(&text) < if is_all { 2 } else { LEAST_ROWS };
            match Form::of(&text, options) {
                Err(error) if error.kind == ErrorKind::Unsupported || !is_short => return Err(error),
                _ if is_short => return Ok(()),
                _ => self.tried = 0,
            }
        }
        let rest = if is_all { std::mem::take(&mut source.unfinished) } else { Vec::new() };
        if is_all || !self.is_settled() {
            self.read(source, &rest, options, is_all)?;
        }
        if DISORDER * self.tally.behind > self.tally.used {
            self.backlog.sort(options.bin.map(|bin| bin.step()));
        }
        self.tally.check(LEAST_ROWS)
    }

    /// Takes the snapshots that were read from a whole input in another way. Their weights are final.
    pub fn take_series(&mut self, series: &Series, options: &ReadOptions) -> Result<()> {
        self.take_sums(series, false)?;
        self.backlog.sort(options.bin.map(|bin| bin.step()));
        Ok(())
    }

    /// The same for a log in several files, in any order. Unlike [`crate::read`], it leaves out the rows that cannot be
    /// read, and a last line without an end unless that `is_all` there will be.
    pub fn take_files(&mut self, paths: &[PathBuf], options: &ReadOptions, is_all: bool) -> Result<()> {
        let mut whole = Self::default();
        for path in expand(paths, &mut Account::default())? {
            let (mut text, mut source, mut piece) =
                (Stream::open(&path)?.into_reader(), Source::default(), Vec::new());
            while text.by_ref().take(HEAD as u64).read_to_end(&mut piece)? > 0 {
                whole.take(&mut source, &std::mem::take(&mut piece), options)?;
            }
            if is_all {
                whole.take(&mut source, b"\n", options)?;
            }
            whole.tally.check(LEAST_ROWS)?;
            self.tally.notes.extend(
                whole.tally.take_notes(true).iter().map(|note| format!("{}: {note}", path.display())),
            );
        }
        self.guesses = Some(whole.guesses.take().ok_or_else(no_log)?);
        let (buckets, names) = whole.backlog.close(Some(f64::MAX), options.bin.map(|bin| bin.step()));
        for (place, bucket) in buckets.iter().enumerate() {
            whole
                .naming
                .series(bucket, &names, options)?
                .map_or(Ok(()), |series| self.take_sums(&series, place > 0))?;
        }
        self.backlog.sort(options.bin.map(|bin| bin.step()));
        Ok(())
    }

    /// An input has all the rows of a snapshot that `follows` another in it.
    fn take_sums(&mut self, series: &Series, follows: bool) -> Result<()> {
        let (nodes, backlog) = (series.nodes(), &mut self.backlog);
        self.naming = Naming::default();
        self.naming.is_bipartite = nodes.sides().is_some();
        let ids: Vec<u32> = nodes.names().iter().map(|name| backlog.id(name)).collect();
        for unit in 0..series.unit_count() {
            let time = series.layout().time(unit);
            let Some(bucket) = backlog.bucket(time.position, || time.label.clone())? else { continue };
            let mut sums = Vec::new();
            series.unit(unit).for_each_edge(series.is_directed(), |edge| {
                let is_turned =
                    nodes.sides().is_some_and(|sides| sides[edge.source as usize] == Side::Target);
                let ends = if is_turned { [edge.target, edge.source] } else { [edge.source, edge.target] };
                sums.push(Row(ids[ends[0] as usize], ids[ends[1] as usize], edge.weight, 0));
            });
            if sums.is_empty() {
                // A tie without weight keeps an empty network a snapshot.
                sums.extend(ids.first().map(|&node| Row(node, node, 0.0, 0)));
            }
            bucket.update(sums, follows || unit > 0);
        }
        Ok(())
    }

    /// The snapshots that have become complete, each as a series. If the log `has_ended`, the last one is too.
    pub fn complete(
        &mut self,
        options: &ReadOptions,
        has_ended: bool,
    ) -> impl Iterator<Item = Result<Series>> {
        let (clock, step) = (&self.backlog.clock, options.bin.map(|bin| bin.step()));
        let (buckets, names) =
            self.backlog.close(if has_ended { clock.end(step) } else { clock.passed }, step);
        buckets.into_iter().filter_map(move |bucket| self.naming.series(&bucket, &names, options).transpose())
    }

    fn read(&mut self, source: &mut Source, text: &[u8], options: &ReadOptions, is_last: bool) -> Result<()> {
        let held;
        let mut text = text;
        if !self.is_settled() {
            let inherited = std::mem::take(&mut source.inherited);
            self.held.extend(inherited.iter().chain(text));
            source.lines += line_count(text) as u64;
            source.has_rows = source.lines > 1;
            let Some(above) = self.settle(options, is_last)? else { return Ok(()) };
            held = std::mem::take(&mut self.held);
            (text, source.lines) = (&held[first_lines(&held, above as usize).len()..], above);
        }
        let (none, inherited) = (Labels::default(), std::mem::take(&mut source.inherited));
        let Some(form) = &mut self.form else { return Ok(()) };
        self.backlog.begin_rows();
        let before = source.cells.take().unwrap_or_else(|| form.cells.clone());
        let mut reader = Reader {
            delimiter: form.delimiter,
            notation: Notation(form.decimal),
            cells: before.clone(),
            placer: form.ruler.clone().placer(&none, options)?,
            options,
            source,
            backlog: &mut self.backlog,
            tally: &mut self.tally,
        };
        if !inherited.is_empty() {
            let first = first_lines(text, 1);
            let joined = [&inherited, first].concat();
            let is_cut = !(reader.is_row(&inherited) && reader.is_row(first)) && reader.is_row(&joined);
            reader.read(if is_cut { &joined } else { &inherited }, true)?;
            (text, reader.source.lines) = (&text[if is_cut { first.len() } else { 0 }..], is_cut.into());
        }
        reader.source.unfinished = reader.read(text, is_last)?.to_vec();
        form.ruler = reader.placer.ruler;
        if reader.cells != before {
            form.cells = reader.cells.clone();
        }
        reader.source.cells = Some(reader.cells);
        Ok(())
    }

    /// Tries to decide the form, and then gives the number of lines above the first row. Later rows may settle what is
    /// ambiguous, such as the order of day and month.
    fn settle(&mut self, options: &ReadOptions, is_last: bool) -> Result<Option<u64>> {
        let has_grown = self.held.len() > self.tried + self.tried / 8;
        if !(is_last || has_grown && line_count(&self.held) >= LEAST_ROWS) {
            return Ok(None);
        }
        match Form::of(&self.held, options) {
            Ok((form, naming, above, account)) => {
                (self.form, self.naming, self.guesses) = (Some(form), naming, Some(account));
                Ok(Some(above))
            }
            Err(error)
                if error.kind == ErrorKind::Ambiguous
                    && !is_last
                    && limits::LINE.check(self.held.len()).is_ok() =>
            {
                if std::mem::replace(&mut self.tried, self.held.len()) == 0 {
                    self.tally.notes.push(format!(
                        "Nothing is judged yet, since {}. Wait for more rows, or {}.",
                        error.found, error.hint
                    ));
                }
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}
