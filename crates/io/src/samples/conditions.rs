//! A BIDS events table: which condition each row of a recording belongs to, and the units that follow from that.

use std::ops::Range;

use blockshift_network::Factor;
use blockshift_network::correlation::{RECORDING_UNIT, split_evenly};

use crate::Account;
use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::formats::roles::first_named;
use crate::labels::tidy;
use crate::table::Line;
use crate::table::number::{Notation, is_missing};

/// The condition of the rows outside every event, where the table names only one.
const BASELINE: &str = "(baseline)";
/// An event that reaches into a row by less than this share of it does so by rounding.
const ROUNDING: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Free,
    In(u32),
    /// Events of two conditions share the row.
    Mixed,
}

/// The condition of each row.
pub struct Schedule {
    names: Vec<String>,
    rows: Vec<State>,
}

impl Schedule {
    /// Row `i` covers the times from `i * step` up to the next row's, and belongs to the events that reach into it.
    pub fn new(lines: &[Line], step: f64, length: usize) -> Result<Self> {
        let hint = "give it the columns onset, duration and trial_type";
        let columns = |header: &Line| first_named(header, "onset").zip(first_named(header, "duration"));
        let Some(((header, events), (onset, duration))) =
            lines.split_first().zip(lines.first().and_then(columns))
        else {
            return Err(ErrorKind::Malformed.error("the table has no onset and duration", hint));
        };
        let kind = first_named(header, "trialtype condition");
        let events: Vec<&Line> =
            events.iter().filter(|row| kind.is_none_or(|at| !is_missing(row.cell(at).as_bytes()))).collect();
        let kinds: Vec<String> =
            events.iter().map(|row| kind.map_or("task".to_owned(), |at| tidy(row.cell(at)))).collect();
        let Factor { levels: mut names, codes } = Factor::new(&kinds);
        let mut spans = Vec::new();
        for (event, code) in events.iter().zip(codes) {
            let number = |column: usize| {
                Notation::either(event.cell(column)).filter(|value| value.is_finite()).ok_or_else(|| {
                    let found =
                        format!("the {} {} is not a number", header.cell(column), quoted(event.cell(column)));
                    ErrorKind::Malformed.error(found, "correct it, or remove the row").at_line(event.number)
                })
            };
            let (start, end) = (number(onset)? / step, (number(onset)? + number(duration)?) / step);
            spans.push((
                (start + ROUNDING).floor() as usize,
                ((end - ROUNDING).ceil() as usize).min(length),
                code,
            ));
        }
        let late = spans.iter().filter(|span| span.0 >= length).count();
        if 2 * late > spans.len() {
            let found = format!(
                "{late} of {} events begin after the recording ends, at {}",
                spans.len(),
                length as f64 * step
            );
            return Err(ErrorKind::Options.error(found, "give `step` in the unit of the onsets"));
        }
        spans.sort_unstable();
        let (mut rows, mut reached) = (vec![State::Free; length], vec![0; names.len()]);
        for (start, end, code) in spans {
            let reached = &mut reached[code as usize];
            for row in rows.iter_mut().take(end).skip(start.max(*reached)) {
                *row = if *row == State::Free { State::In(code) } else { State::Mixed };
            }
            *reached = end.max(*reached);
        }
        if names.len() == 1 {
            names.push(BASELINE.to_owned());
            rows.iter_mut().filter(|row| **row == State::Free).for_each(|row| *row = State::In(1));
        }
        Ok(Self { names, rows })
    }

    /// Ranges of the `rows` that are used, and the condition of each. A block is a unit. Where one condition's blocks
    /// are longer, they are split to the length of the shortest's, as only units of like size can be exchanged.
    pub fn units(&self, rows: &[usize], account: &mut Account) -> Result<(Vec<Range<usize>>, Factor)> {
        let places: Vec<usize> = (0..rows.len()).collect();
        let state = |place: usize| self.rows[rows[place]];
        let mut blocks = vec![Vec::new(); self.names.len()];
        for block in
            places.chunk_by(|&a, &b| state(a) == state(b)).filter(|block| block.len() >= RECORDING_UNIT)
        {
            if let State::In(code) = state(block[0]) {
                blocks[code as usize].push(block);
            }
        }
        blocks.iter_mut().for_each(|own| own.sort_by_key(|block| block.len()));
        let usual = blocks.iter().filter_map(|own| Some(own.get(own.len() / 2)?.len())).min().unwrap_or(1);
        let mut units: Vec<(Range<usize>, &String)> = Vec::new();
        for (own, name) in blocks.iter().zip(&self.names) {
            let parts = own.iter().flat_map(|block| split_evenly(block, (block.len() + usual / 2) / usual));
            units.extend(parts.map(|part| (part[0]..part[0] + part.len(), name)));
        }
        units.sort_by_key(|unit| unit.0.start);
        let (units, names): (Vec<_>, Vec<_>) = units.into_iter().unzip();
        let group = Factor::new(&names);
        if group.levels.len() < 2 {
            return Err(ErrorKind::Options.error(
                format!(
                    "fewer than two conditions last for {RECORDING_UNIT} rows on end, which a network needs"
                ),
                "check `step`; single trials are too brief, so list the blocks that they make up",
            ));
        }
        let brief = some_of(self.names.iter().filter(|name| !group.levels.contains(name)));
        if !brief.is_empty() {
            account.note(format!(
                "Conditions that never last for {RECORDING_UNIT} rows were left out: {brief}."
            ));
        }
        let unused = rows.len() - units.iter().map(Range::len).sum::<usize>();
        if unused > 0 {
            account.note(format!(
                "Left out {unused} of {} rows, which are in no whole block of one condition.",
                rows.len()
            ));
        }
        Ok((units, group))
    }
}
