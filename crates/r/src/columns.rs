//! The columns of a data frame.

use blockshift::io::memory::Instants;
use blockshift_frontend::{Cells, Table};
use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use savvy::{IntegerSexp, NotAvailableValue, RealSexp, Result, StringSexp, savvy_err};

use crate::from_r::Fields;

/// A double holds today's times to about a microsecond, so that is the tick.
const MICROSECONDS: i64 = 1_000_000;
const DAY: i64 = 86_400_000_000_000;

pub fn table(table: &Fields) -> Result<Table> {
    table.each("columns", |column| Ok((column.get::<&str>("name")?.to_owned(), cells(column)?)))
}

fn cells(column: &Fields) -> Result<Cells> {
    Ok(match column.get("kind")? {
        "integers" => {
            Cells::Integers(column.get::<IntegerSexp>("cells")?.iter().map(|&own| own.into()).collect())
        }
        "numbers" => Cells::Numbers(column.numbers("cells")?),
        "texts" => coded(&column.get("cells")?),
        "factor" => Cells::Coded {
            codes: column.places("cells")?,
            labels: column.texts("levels")?.unwrap_or_default(),
            is_ordered: column.get("ordered")?,
        },
        "dates" => {
            let ticks = ticks(&column.get("cells")?, |days| days.floor() as i64);
            Cells::Instants { ticks, nanoseconds: DAY, is_utc: false }
        }
        "instants" => {
            instants(&column.get("cells")?, column.maybe("zone").map(TryInto::try_into).transpose()?)?
        }
        kind => return Err(savvy_err!("there is no kind of column called {kind}")),
    })
}

/// R keeps one copy of each text, so its address tells it from the others.
fn coded(texts: &StringSexp) -> Cells {
    let (mut code_of, mut labels) = (HashMap::default(), Vec::new());
    let code = |text: &str| {
        *code_of.entry(text.as_ptr()).or_insert_with(|| {
            labels.push(if text.is_na() { String::new() } else { text.to_owned() });
            labels.len() as u32 - 1
        })
    };
    Cells::Coded { codes: texts.iter().map(code).collect(), labels, is_ordered: false }
}

fn ticks(times: &RealSexp, mut tick: impl FnMut(f64) -> i64) -> Vec<i64> {
    times.iter().map(|&time| if time.is_finite() { tick(time) } else { Instants::MISSING }).collect()
}

/// Times on the clock of a zone, as R prints them. The empty name is the system's zone. Without one they stay in UTC.
fn instants(seconds: &RealSexp, zone: Option<&str>) -> Result<Cells> {
    let clock = match zone {
        None | Some("UTC" | "GMT") => TimeZone::UTC,
        Some("") => TimeZone::system(),
        Some(name) => TimeZone::get(name).or_else(|_| TimeZone::posix(name)).map_err(|_| {
            savvy_err!("the time zone {name:?} of a column is not known\nhint: set its \"tzone\" to one of OlsonNames()")
        })?,
    };
    let fixed = clock.to_fixed_offset().ok();
    let ticks = ticks(seconds, |seconds| {
        let offset = fixed
            .unwrap_or_else(|| clock.to_offset(Timestamp::from_second(seconds as i64).unwrap_or_default()));
        let ticks = (seconds * MICROSECONDS as f64 + 0.5f64.copysign(seconds)) as i64;
        ticks.saturating_add(i64::from(offset.seconds()) * MICROSECONDS)
    });
    Ok(Cells::Instants { ticks, nanoseconds: 1000, is_utc: zone.is_none() })
}
