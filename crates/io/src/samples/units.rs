//! Cutting observations into the units that are permuted.

use blockshift_network::correlation::{RECORDING_UNIT, batch_counts, split_evenly};
use blockshift_network::{Layout, Sampling};

use super::FEWEST_OBSERVATIONS;
use crate::Account;
use crate::error::{ErrorKind, Result, some_of};

/// The index of a unit's time, and its observations.
type Unit<'a> = (u32, Vec<&'a [f64]>);

/// Cuts observations, which are in time order, into units.
pub fn cut<'a>(
    observations: &[(u32, &'a [f64])],
    sampling: Sampling,
    account: &mut Account,
) -> Result<Vec<Unit<'a>>> {
    let unit =
        |rows: &[(u32, &'a [f64])]| -> Unit<'a> { (rows[0].0, rows.iter().map(|row| row.1).collect()) };
    let by_time = || observations.chunk_by(|a, b| a.0 == b.0);
    let counts: Vec<usize> = by_time().map(<[_]>::len).collect();
    let (units, reason): (Vec<Unit>, _) = match sampling {
        Sampling::Recording => (observations.chunks_exact(RECORDING_UNIT).map(unit).collect(), None),
        Sampling::Replicates => {
            let batches = by_time().zip(batch_counts(&counts)).flat_map(|(rows, n)| split_evenly(rows, n));
            (batches.map(unit).collect(), Some("each alone at its time".to_owned()))
        }
        Sampling::Snapshots | Sampling::Cohort => {
            // The network of a stub of a window would stand out by its noise alone.
            let least = observations.len().div_ceil(2 * counts.len().max(1)).max(FEWEST_OBSERVATIONS);
            let windows = by_time().filter(|rows| rows.len() >= least);
            (windows.map(unit).collect(), Some(format!("in windows of fewer than {least}")))
        }
    };
    if units.is_empty() {
        let found = format!(
            "{} observations at {} times are too few for a network",
            observations.len(),
            counts.len()
        );
        return Err(ErrorKind::Malformed
            .error(found, "widen --bin, --from and --to, or add --transpose if nodes are in rows"));
    }
    let unused = observations.len() - units.iter().map(|unit| unit.1.len()).sum::<usize>();
    if let Some(reason) = reason.filter(|_| unused > 0) {
        account.note(format!("Left out {unused} of {} observations, {reason}.", observations.len()));
    }
    Ok(units)
}

pub fn drop_unused_times(layout: &mut Layout, account: &mut Account) {
    let mut used = layout.time_of.clone();
    used.dedup();
    let times = (0..).zip(std::mem::take(&mut layout.times));
    let (kept, dropped): (Vec<_>, Vec<_>) = times.partition(|(index, _)| used.binary_search(index).is_ok());
    if !dropped.is_empty() {
        account.note(format!(
            "Times with too few observations were left out: {}.",
            some_of(dropped.iter().map(|(_, time)| &time.label))
        ));
    }
    layout.times = kept.into_iter().map(|(_, time)| time).collect();
    layout.time_of.iter_mut().for_each(|time| *time = used.partition_point(|other| other < time) as u32);
}
