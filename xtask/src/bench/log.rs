//! Event logs as people have them: dated rows of names, with a working week, heavy tails, turnover and many changes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use blockshift::resample::{Generator, Seed};
use jiff::ToSpan;
use rand::RngExt;

const COMMUNITIES: u64 = 6;
/// The share of the events that stay within a community.
const INSIDE: f64 = 0.8;
/// Each stay lasts this share of the log.
const STAY: f64 = 0.5;
/// At each change, about one person in this many draws a new community.
const MOVED_ONE_IN: u64 = 5;
const WEEKEND: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
pub struct Log {
    /// Those who ever take part. A third of them are there at any time.
    pub people: u32,
    pub days: u32,
    /// On a working day.
    pub events: u32,
    /// They are evenly spaced.
    pub changes: u32,
}

impl Log {
    pub fn write(self, path: &Path) -> Result<()> {
        let (mut out, mut generator) = (BufWriter::new(File::create(path)?), Seed(0).generator(0));
        writeln!(out, "time,source,target")?;
        let monday = jiff::civil::date(2024, 1, 1);
        for day in 0..self.days {
            let community = |person: u32| {
                let lot = |era: u32| Seed(person.into()).nth(era.into()).0;
                let era = day * (self.changes + 1) / self.days;
                lot((1..=era).rfind(|&era| lot(era) % MOVED_ONE_IN == 0).unwrap_or(0)) % COMMUNITIES
            };
            let level = if day % 7 < 5 { 1.0 } else { WEEKEND } * generator.random_range(0.8..1.2);
            for _ in 0..(level * f64::from(self.events)) as u32 {
                let (source, is_inside) = (self.person(day, &mut generator), generator.random_bool(INSIDE));
                let target = loop {
                    let other = self.person(day, &mut generator);
                    if !is_inside || community(other) == community(source) {
                        break other;
                    }
                };
                let [hour, minute] = [
                    generator.random_range(6..14) + generator.random_range(0..8),
                    generator.random_range(0..60),
                ];
                writeln!(
                    out,
                    "{} {hour:02}:{minute:02},user{source},user{target}",
                    monday + i64::from(day).days()
                )?;
            }
        }
        Ok(out.flush()?)
    }

    /// People arrive in turn. Their activity has Pareto's distribution, up to a hundred times the least.
    fn person(self, day: u32, generator: &mut Generator) -> u32 {
        loop {
            let arrival = f64::from(day) / f64::from(self.days) + generator.random_range(0.0..STAY);
            let person = (f64::from(self.people) * arrival / (1.0 + STAY)) as u32;
            if generator.random_ratio(1, 1 + (Seed(person.into()).nth(u64::MAX).0 % 100) as u32) {
                return person;
            }
        }
    }
}
