//! What the R package calls: options and data in, results out. `r/src/init.c` registers these functions.
#![allow(missing_docs, reason = "savvy's wrappers have none")]

mod columns;
mod from_r;
mod source;
mod to_r;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use blockshift::job::Running;
use blockshift::resample::Progress;
use blockshift_frontend::{Finished, Forecast, Language, Task};
use blockshift_report::{Report, Table};
use savvy::{FunctionArgs, FunctionSexp, ListSexp, OwnedListSexp, Sexp, savvy};
use serde_json::{Value, json};

const R: Language = Language { equals: " = ", yes: "TRUE", from: "from", out: "save_report()" };

/// A result with its networks, from which the report is drawn.
#[savvy]
struct Kept(Arc<Finished>);

/// Does a job. It gives the result's fields, its tables, what else there is to say, and what the report needs.
#[savvy]
fn perform(job: &str, options: Sexp, data: ListSexp, tick: FunctionSexp) -> savvy::Result<Sexp> {
    let (options, source) = (from_r::json(options)?.to_string(), source::source(&data)?);
    let (fields, tables, about, finished) = wait_for(Task::job(job, &options, source, rendered), &tick)?;
    let mut parts = OwnedListSexp::new(4, false)?;
    parts.set_value(0, to_r::value("", &fields)?)?;
    parts.set_value(1, to_r::tables(&tables)?)?;
    parts.set_value(2, to_r::value("", &about)?)?;
    parts.set_value(3, Sexp::try_from(Kept(Arc::new(finished)))?)?;
    parts.into()
}

fn rendered(finished: Finished) -> anyhow::Result<(Value, Vec<Table>, Value, Finished)> {
    let Finished { report, input, .. } = &finished;
    let (times, notes) = (&input.series.layout().times, &input.summary.account.notes);
    let about = json!({
        "text": R.with_keywords(&report.text()),
        "notes": Vec::from_iter(notes.iter().map(|note| R.with_keywords(note))),
        "labels": Vec::from_iter(times.iter().map(|time| &time.label)),
        "positions": Vec::from_iter(times.iter().map(|time| time.position)),
        "unit": input.series.layout().time_unit,
    });
    // By way of text, a number in single precision has the digits that the command prints.
    let fields = serde_json::from_str(&serde_json::to_string(report)?)?;
    Ok((fields, report.tables(), about, finished))
}

/// Writes the files of `--out`.
#[savvy]
fn save(kept: &Kept, folder: &str, tick: FunctionSexp) -> savvy::Result<()> {
    let (finished, folder) = (Arc::clone(&kept.0), PathBuf::from(folder));
    let write = move |_: &_| Ok(blockshift_report::save(&finished.report, &folder, &finished.files)?);
    wait_for(Task::start(Running::default(), write), &tick)
}

/// The help on each of a job's options, by name.
#[savvy]
fn describe(job: &str) -> savvy::Result<Sexp> {
    to_r::value("", &Value::from_iter(blockshift_frontend::describe_options(job)))
}

/// Calls `tick` now and then, with any progress. If R jumps out of it, as on Ctrl-C, the work is cancelled.
fn wait_for<T: Send + 'static>(task: anyhow::Result<Task<T>>, tick: &FunctionSexp) -> savvy::Result<T> {
    let refused = |error: anyhow::Error| savvy::Error::new(R.with_keywords(&error.to_string()));
    let (mut task, start, mut forecast) = (task.map_err(refused)?, Instant::now(), Forecast::default());
    loop {
        if let Some(outcome) = task.wait().map_err(refused)? {
            return Ok(outcome);
        }
        let progress = task.progress().map(|(stage, done, total)| {
            let outlook = forecast.update(start.elapsed(), Progress { stage: &stage, done, total });
            let warning =
                outlook.and_then(|outlook| outlook.warning(None)).map(|text| R.with_keywords(&text));
            let left = outlook.map(|outlook| outlook.describe()).unwrap_or_default();
            json!({ "stage": stage, "done": done, "total": total, "left": left, "warning": warning })
        });
        let mut arguments = OwnedListSexp::new(1, false)?;
        arguments.set_value(0, to_r::value("", &progress.into())?)?;
        tick.call(FunctionArgs::from_list(arguments.as_read_only())?)?;
    }
}
