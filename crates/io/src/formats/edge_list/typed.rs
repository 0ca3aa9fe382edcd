//! Reading an edge list from typed columns. Each distinct cell is spelled and understood once, as a file's would be.

use std::ops::Range;

use blockshift_network::Side;
use foldhash::HashMap;
use rayon::prelude::*;

use super::reader::{Plan, Reader};
use crate::collector::Collector;
use crate::column::{Column, spell_row};
use crate::error::Result;
use crate::table::rows::Rows;
use crate::table::{Text, Visitor};
use crate::time::Grain;

/// Rows whose keys and edges stay in the cache together.
const BLOCK: usize = 1 << 15;
/// Keys below this are looked up in a list, and the others are hashed.
const LISTED_KEYS: u64 = 1 << 22;
/// More distinct times than this are moments, which hardly repeat.
const REMEMBERED_TIMES: usize = 1 << 16;

/// Shares the rows out among the threads. The fault that is reported is the first in the table.
pub fn read(columns: &[Column], plan: &Plan, into: &Collector) -> Result<Vec<Collector>> {
    let rows = columns[0].len();
    let share = rows.div_ceil(rayon::current_num_threads()).max(BLOCK);
    let read = |start: usize| {
        let end = rows.min(start + share);
        let reader = Reader::new(plan, into.fork());
        let mut own = Share { columns, plan, reader, known: Default::default(), buffers: Default::default() };
        for first in (start..end).step_by(BLOCK) {
            let block = first..end.min(first + BLOCK);
            match own.reader.plain_time {
                Some(time) => own.read_by_keys(block.clone(), time)?,
                None => own.read_as_text(block.clone())?,
            }
            own.reader.pause(block.end as u64)?;
        }
        Ok(own.reader.into)
    };
    let shares: Vec<Result<Collector>> = (0..rows).into_par_iter().step_by(share).map(read).collect();
    shares.into_iter().collect()
}

/// One thread's rows.
struct Share<'a> {
    columns: &'a [Column<'a>],
    plan: &'a Plan<'a>,
    reader: Reader<'a>,
    /// What the keys of the time, the source and the target stand for.
    known: [Known; 3],
    buffers: [String; 2],
}

impl Share<'_> {
    fn read_by_keys(&mut self, rows: Range<usize>, time: usize) -> Result<()> {
        let Plan { roles, grain, .. } = self.plan;
        let keys = |column: usize, seconds| self.columns[column].keys(rows.clone(), seconds);
        let times = keys(time, grain.map(Grain::seconds));
        let (sources, targets) = (keys(roles.source, None), keys(roles.target, None));
        let mut now = Column::UNIQUE;
        for (row, ((moment, source), target)) in rows.zip(times.into_iter().zip(sources).zip(targets)) {
            let mut read = || {
                let known = self.known[1].get(source).zip(self.known[2].get(target));
                let Some(ends) =
                    known.map_or_else(|| self.meet(row, [source, target]), |ends| Ok(Some(ends)))?
                else {
                    return Ok(());
                };
                let weight = roles.weight.map_or(Ok(1.0), |column| self.weight(column, row))?;
                if moment != now || moment == Column::UNIQUE {
                    self.set_time(time, row, moment)?;
                    now = moment;
                }
                self.reader.into.push(ends.0, ends.1, weight)
            };
            read().map_err(|error| error.at_line(line(row)))?;
        }
        Ok(())
    }

    /// The nodes of a row in which one is new; none if the row is blank, or repeats the header.
    #[cold]
    fn meet(&mut self, row: usize, keys: [u64; 2]) -> Result<Option<(u32, u32)>> {
        let ([one, other], Plan { roles, header, .. }) = (&mut self.buffers, self.plan);
        if self.columns.iter().all(|column| column.spell(row, one).is_empty()) {
            return Ok(None);
        }
        let names =
            [self.columns[roles.source].spell(row, one), self.columns[roles.target].spell(row, other)];
        let is_header =
            |end: usize| header.as_ref().is_some_and(|header| header[end].as_bytes() == names[end]);
        if is_header(0) && is_header(1) {
            return Ok(None);
        }
        let mut node = |end: usize, side| {
            let node = self.reader.into.nodes.node(side, names[end])?;
            // The rows that are skipped must come here every time.
            if !names[end].is_empty() && !is_header(end) {
                self.known[end + 1].insert(keys[end], node);
            }
            Result::<u32>::Ok(node)
        };
        Ok(Some((node(0, Side::Source)?, node(1, Side::Target)?)))
    }

    #[inline]
    fn weight(&mut self, column: usize, row: usize) -> Result<f64> {
        let (column, options) = (&self.columns[column], self.plan.context.options);
        match column.number(row) {
            Some(weight) if options.ignores_weights() => Ok(f64::from(weight != 0.0)),
            Some(weight) => Ok(weight),
            None => self.plan.notation.weight(column.spell(row, &mut self.buffers[0]), options),
        }
    }

    #[inline]
    fn set_time(&mut self, column: usize, row: usize, key: u64) -> Result<()> {
        let times = &mut self.known[0];
        let has_few = times.count < REMEMBERED_TIMES;
        if let Some(stamp) = has_few.then(|| times.get(key)).flatten() {
            self.reader.into.at_stamp(stamp);
            return Ok(());
        }
        self.reader.set_time(self.columns[column].spell(row, &mut self.buffers[0]), line(row))?;
        if let Some(stamp) = self.reader.into.stamp().filter(|_| has_few) {
            times.insert(key, stamp);
        }
        Ok(())
    }

    /// For rows whose time is in several columns or in none, that last, or that list several nodes.
    fn read_as_text(&mut self, rows: Range<usize>) -> Result<()> {
        let (mut text, before) = (Text::default(), line(rows.start) - 1);
        rows.for_each(|row| spell_row(self.columns, row, b"", &mut self.buffers[0], &mut text));
        let mut rows = Rows::new(text.0, b'\t', true, before);
        while rows.advance()? {
            self.reader.row(&rows).map_err(|error| error.at_line(rows.line()))?;
        }
        Ok(())
    }
}

/// The header is line 1.
fn line(row: usize) -> u64 {
    row as u64 + 2
}

/// The number of the node or the time that each key stands for.
#[derive(Default)]
struct Known {
    listed: Vec<u32>,
    hashed: HashMap<u64, u32>,
    count: usize,
}

impl Known {
    const UNSEEN: u32 = u32::MAX;

    #[inline]
    fn get(&self, key: u64) -> Option<u32> {
        match key < LISTED_KEYS {
            true => self.listed.get(key as usize).copied().filter(|&number| number != Self::UNSEEN),
            false => self.hashed.get(&key).copied(),
        }
    }

    fn insert(&mut self, key: u64, number: u32) {
        if key < LISTED_KEYS {
            self.listed.resize(self.listed.len().max(key as usize + 1), Self::UNSEEN);
            self.listed[key as usize] = number;
        } else if key != Column::UNIQUE {
            self.hashed.insert(key, number);
        }
        self.count += 1;
    }
}
