//! Cutting off the part of a time that says nothing about its bin, so that a long log has few distinct times to place.

use blockshift_measure::PartialBin;
use blockshift_network::binning::{Bin, Unit};

use super::date::Date;
use crate::ReadOptions;

const DAY: usize = "2021-03-15".len();
const HOUR: usize = "2021-03-15 09".len();
const MINUTE: usize = "2021-03-15 09:30".len();

/// The bytes of a plain ISO time that matter.
#[derive(Debug, Clone, Copy)]
pub struct Grain(usize);

impl Grain {
    /// The grain of the options' bin, unless something else in them looks closer.
    pub fn of(options: &ReadOptions) -> Option<Self> {
        let Some(bin @ Bin::Calendar(..)) = options.bin else { return None };
        let is_whole_days =
            |bound: &String| Date::parse(bound).map_or(bound.len() <= 8, |date| !date.has_clock());
        let is_plain = options.times.is_none()
            && options.time_format.is_none()
            && options.time_zone.is_none()
            && options.time_order.is_empty()
            && options.from.iter().chain(&options.to).all(is_whole_days);
        // What is kept must still show whether the log covers all of its first and last bin.
        let grains = [(Unit::Day, DAY), (Unit::Hour, HOUR), (Unit::Minute, MINUTE)];
        let (_, length) =
            grains.into_iter().find(|(unit, _)| unit.seconds() <= PartialBin::NEGLIGIBLE * bin.length())?;
        is_plain.then_some(Self(length))
    }

    /// The length of the day, hour or minute.
    pub fn seconds(self) -> u32 {
        let unit = match self.0 {
            DAY => Unit::Day,
            HOUR => Unit::Hour,
            _ => Unit::Minute,
        };
        unit.seconds() as u32
    }

    /// The start of the day, hour or minute, if the time is written like `2021-03-15 09:30:00`. The date is left for
    /// the parser to judge.
    #[inline(always)]
    pub fn coarsen<'a>(self, time: &'a [u8], buffer: &'a mut [u8; MINUTE]) -> &'a [u8] {
        let Some((head, [b':', b'0'..=b'5', b'0'..=b'9', fraction @ ..])) =
            time.split_first_chunk::<MINUTE>()
        else {
            return time;
        };
        let &[_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', h, hh, b':', b'0'..=b'5', b'0'..=b'9'] = head
        else {
            return time;
        };
        let is_hour = h.is_ascii_digit()
            & hh.is_ascii_digit()
            & (u16::from_be_bytes([h, hh]) < u16::from_be_bytes(*b"24"));
        let is_fraction = match fraction.strip_suffix(b"Z").unwrap_or(fraction) {
            [] => true,
            [mark, digits @ ..] => *mark == b'.' && digits.iter().all(u8::is_ascii_digit),
        };
        if !(is_hour && is_fraction) {
            return time;
        } else if self.0 != HOUR {
            return &head[..self.0];
        }
        *buffer = *head;
        buffer[HOUR..].copy_from_slice(b":00");
        buffer
    }
}
