//! Which clock the days are counted on.

use blockshift_network::binning::Unit;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use super::moment::Moment;
use crate::error::{ErrorKind, Result, quoted};

/// A zone of the IANA database, such as `Europe/Paris`, or a fixed offset, such as `+01:00`.
pub fn named(name: &str) -> Result<TimeZone> {
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name).map_err(|_| {
        let found = format!("{} is not a time zone", quoted(name));
        ErrorKind::Options
            .error(found, "give `time_zone` a name such as Europe/Paris or UTC, or an offset such as +01:00")
    })
}

/// A moment with its offset in the zone. Unless it is an instant, it was read off a clock there.
pub fn localise(mut moment: Moment, ticks: f64, is_instant: bool, zone: &TimeZone) -> Moment {
    let Ok(instant) = Timestamp::from_second((moment.value / ticks).floor() as i64) else { return moment };
    if is_instant || moment.offset.is_some() {
        moment.offset = Some(zone.to_offset(instant).seconds());
        return moment;
    }
    let shown = Offset::UTC.to_datetime(instant);
    zone.to_zoned_datetime(shown).map_or(moment, |zoned| {
        let mut moment = moment.on_clock((instant.as_second() - zoned.timestamp().as_second()) as i32);
        moment.offset = Some(zoned.offset().seconds());
        moment
    })
}

/// Whether the offsets of moments in time order are those of one place: they keep within an hour of each other, and
/// change no more than once a week, as daylight saving does.
pub fn is_one_place(moments: impl Iterator<Item = Moment>) -> bool {
    let (mut least, mut most, mut before, mut changed) = (i32::MAX, i32::MIN, None, f64::MIN);
    for moment in moments {
        let offset = moment.offset.unwrap_or(0);
        (least, most) = (least.min(offset), most.max(offset));
        if before.replace(offset).is_some_and(|before| before != offset)
            && (most - least > 3600
                || moment.value - std::mem::replace(&mut changed, moment.value) < Unit::Week.seconds())
        {
            return false;
        }
    }
    true
}
