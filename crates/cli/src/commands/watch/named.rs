//! Times that are names, such as `net57`. A reading only ranks them, and ranks shift when old files are deleted.

use anyhow::{Result, anyhow, ensure};
use blockshift::io::Reading;
use blockshift::network::{Layout, Time};
use blockshift::{ReadOptions, Series};
use blockshift_io::live::steps_between;

/// The series with each named time at a lasting position, which follows from that of a `known` one.
pub fn placed(reading: Reading, known: Option<Time>, options: &ReadOptions, grows: bool) -> Result<Series> {
    let Reading { series, account, files } = reading;
    let mut times = series.layout().times.clone();
    let has_times = account
        .columns
        .as_ref()
        .is_some_and(|columns| columns.contains("time=") || columns.contains("start="));
    let is_lone = !has_times && series.unit_count() == 1 && times[0].label == "0";
    let stem = files.first().and_then(|file| file.file_name()?.to_str()?.split('.').next());
    match stem.filter(|stem| is_lone && stem.contains(|c: char| c.is_ascii_digit())) {
        Some(stem) => stem.clone_into(&mut times[0].label),
        None if account.are_times_named => {}
        None => {
            ensure!(
                !(grows && is_lone && account.columns.is_some()),
                "the file has no times, so it is one snapshot that never ends\n\
                 hint: name its column of times with `columns`, or number the files, as in net57.csv"
            );
            return Ok(series);
        }
    }
    if options.bin.is_some() || times.len() < series.unit_count() {
        ensure!(
            !grows || options.bin.is_none(),
            "bins of named times would shift as files come and go\nhint: leave out `bin`"
        );
        return Ok(series);
    }
    let step = |earlier: &Time, later: &Time| steps_between(&earlier.label, &later.label, options);
    let steps: Option<Vec<f64>> =
        times.windows(2).map(|pair| step(&pair[0], &pair[1]).filter(|&step| step > 0.0)).collect();
    let mut position = 0.0;
    for (unit, time) in times.iter_mut().enumerate().skip(1) {
        position += steps.as_ref().map_or(1.0, |steps| steps[unit - 1]);
        time.position = position;
    }
    times[0].position = 0.0;
    if let Some(known) = known {
        let own = times.iter().find(|time| time.label == known.label).map(|time| time.position);
        let own = own.or_else(|| step(&times[0], &known)).ok_or_else(|| {
            anyhow!(
                "nothing shows whether {:?} comes before or after {:?}, which was seen before\n\
                 hint: put a number or a date such as 2024-01-31 in each name, or keep the old ones",
                times[0].label,
                known.label
            )
        })?;
        times.iter_mut().for_each(|time| time.position = known.position + (time.position - own));
    }
    let units = series.units().cloned().collect();
    Ok(Series::new(series.nodes().clone(), units, Layout::of_times(times), series.is_directed())?)
}
