//! One run: from rows or snapshots to alarms, notes and the state.

use std::time::SystemTime;

use anyhow::{Result, anyhow, ensure};
use blockshift::io::{self, Account};
use blockshift::watch::{Alarm, Watcher};
use blockshift::{ReadOptions, Run};
use blockshift_io::live::{Log, Source};
use blockshift_report::describe_alarm;
use serde::{Deserialize, Serialize};

use super::files::{Files, Sink};
use super::quiet::Quiet;
use super::{Args, in_file, named};
use crate::mentions::with_flags;
use crate::output::{print, remark};

/// What a state holds of the input, as JSON: the open snapshots, and where to read on.
#[derive(Default, Serialize, Deserialize)]
struct Bookmark<L, F, Q> {
    log: L,
    files: F,
    quiet: Q,
}

pub struct Watching<'a> {
    args: &'a Args,
    pub watcher: Watcher,
    pub log: Log,
    quiet: Quiet,
    /// The rows and snapshots that there had been when the clock was last looked at.
    heard: [usize; 2],
    pub has_alarmed: bool,
    /// Whether anything was judged since the state was saved.
    has_judged: bool,
    /// Whether the input is known to be a log that can be read row by row.
    pub is_log: bool,
}

impl<'a> Watching<'a> {
    pub fn new(args: &'a Args, watcher: Watcher) -> Result<(Self, Files)> {
        let Bookmark { mut log, files, quiet }: Bookmark<Log, Files, Quiet> = match &watcher.bookmark[..] {
            [] => Bookmark::default(),
            bytes => serde_json::from_slice(bytes)
                .map_err(|_| anyhow!("the state is damaged\nhint: delete it to start afresh"))?,
        };
        watcher.latest().into_iter().for_each(|time| log.skip_to(time.position));
        let (is_log, heard) = (log.is_settled(), [0, watcher.count()]);
        Ok((Self { is_log, args, watcher, log, quiet, heard, has_alarmed: false, has_judged: false }, files))
    }

    /// Reads the whole input as other commands do. The last snapshot stays open if more rows may come for it.
    pub fn read_whole(&mut self) -> Result<()> {
        let Args { paths, options, state, finished, .. } = self.args;
        let mut as_read = ReadOptions { weights: Default::default(), ..options.clone() };
        let reading = match io::read(paths, options, &Run::default()) {
            Ok(reading) => reading,
            // One bad row must not stop a log that lies in several files.
            Err(error) if error.line.is_some() && !self.args.needs_whole() => {
                self.log.take_files(paths, options, self.args.is_all()).map_err(|_| error)?;
                self.check_log()?;
                return self.judge(&as_read, *finished);
            }
            Err(error) => return Err(error.into()),
        };
        check_guesses(&reading.account, options, state.is_some())?;
        let has_rows = reading.account.columns.is_some() || reading.account.bin.is_some();
        let known = self.watcher.latest().or(self.log.open().next());
        let series = named::placed(reading, known, options, state.is_some())?;
        let (next, late) = self.watcher.review(&series)?;
        late.into_iter().for_each(|late| remark(&format!("note: {late}")));
        if has_rows {
            self.log.take_series(&series, options)?;
            as_read.directed = series.is_directed();
            self.judge(&as_read, *finished)?;
        } else if next < series.unit_count() {
            let alarms = self.watcher.feed(&series.select(next..series.unit_count()))?;
            self.raise(&alarms)?;
        }
        Ok(())
    }

    /// Judges the snapshots that have become complete.
    pub fn judge(&mut self, options: &ReadOptions, has_ended: bool) -> Result<()> {
        self.tell_notes(false);
        let mut alarms = Vec::new();
        for series in self.log.complete(options, has_ended) {
            alarms.extend(self.watcher.feed(&series?)?);
            self.has_judged = true;
        }
        self.raise(&alarms)
    }

    pub fn tell_notes(&mut self, is_over: bool) {
        self.log.take_notes(is_over).iter().for_each(|note| remark(&format!("note: {}", with_flags(note))));
    }

    /// Looks at the clock, and raises an alarm if no row has come for too long.
    pub fn listen(&mut self) -> Result<()> {
        let now = SystemTime::now();
        if std::mem::replace(&mut self.heard, [self.log.used(), self.watcher.count()]) != self.heard {
            self.quiet.hear(now);
        }
        let last = self.log.open().next().or(self.watcher.latest());
        let Some((bins, last)) = self.quiet.empty_bins(now, self.args.options.bin).zip(last) else {
            return Ok(());
        };
        let alarm = self.watcher.silence(bins, &last.label)?;
        self.quiet.is_told = alarm.is_some();
        self.has_judged |= alarm.is_some();
        self.raise(alarm.as_slice())
    }

    /// Between two looks at a stream, listens, and saves what has been judged.
    pub fn rest(&mut self, files: &Files) -> Result<()> {
        self.listen()?;
        if self.has_judged { self.save(files) } else { Ok(()) }
    }

    /// Fails unless the log's guesses will hold as it grows.
    pub fn check_log(&mut self) -> Result<()> {
        let Some(account) = self.log.take_guesses() else { return Ok(()) };
        check_guesses(&account, &self.args.options, true)?;
        self.is_log = true;
        Ok(())
    }

    fn raise(&mut self, alarms: &[Alarm]) -> Result<()> {
        for alarm in alarms {
            print(&if self.args.json { serde_json::to_string(alarm)? } else { describe_alarm(alarm) })?;
            self.has_alarmed = true;
        }
        Ok(())
    }

    /// Alarms are printed before the state is saved, so a kill may repeat one but never loses one.
    pub fn save(&mut self, files: &Files) -> Result<()> {
        self.has_judged = false;
        let Some(path) = &self.args.state else { return Ok(()) };
        self.watcher.bookmark = serde_json::to_vec(&Bookmark { log: &self.log, files, quiet: &self.quiet })?;
        self.watcher.save(path).map_err(|error| in_file(path)(error.into()))
    }
}

impl Sink for Watching<'_> {
    fn begin(&mut self, before: &mut Source) -> Source {
        self.log.begin(before)
    }

    /// A file with an end may be in any order, so only a stream is judged as it comes.
    fn take(&mut self, source: &mut Source, text: &[u8]) -> Result<()> {
        self.log.take(source, text, &self.args.options)?;
        self.check_log()?;
        if self.args.is_stream() { self.judge(&self.args.options, false) } else { Ok(()) }
    }
}

/// Shows what was guessed. If the input `grows`, refuses what would change with it.
fn check_guesses(account: &Account, options: &ReadOptions, grows: bool) -> Result<()> {
    if let Some(bin) = account.bin.filter(|_| grows && options.bin.is_none()) {
        return Err(anyhow!(
            "the rows are single events, and a width that is chosen for them would change as they grow\n\
             hint: give one, such as `bin={bin}`"
        ));
    }
    ensure!(
        !grows || options.top.is_none(),
        "the nodes that `top` keeps would change as the input grows\nhint: leave it out"
    );
    account.notes.iter().for_each(|note| remark(&format!("note: {}", with_flags(note))));
    Ok(())
}
