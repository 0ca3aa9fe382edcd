//! The gate's results: every row as CSV, and a summary at the end of its page.

use std::fmt::Write;
use std::fs::{self, File};

use anyhow::{Context, Result};
use blockshift_report::Table;

use super::rows::Bound;
use crate::in_repository;

const PAGE: &str = "docs/gate.md";
const ROWS: &str = "docs/figures/gate.csv";
/// The page is rewritten from this line on.
const MARK: &str = "<!-- `cargo xtask gate` writes all that follows. -->";

pub struct Measured {
    pub section: &'static str,
    pub name: &'static str,
    pub count: usize,
    pub share: f64,
    pub bound: Bound,
}

pub fn write(rows: &[Measured]) -> Result<()> {
    let cells = |row: &Measured| {
        let share = format!("{:.3}", row.share);
        [row.section.into(), row.name.into(), row.count.into(), share.into(), row.bound.describe().into()]
    };
    let table = Table::new("gate", ["section", "series", "count", "share", "bound"], rows.iter().map(cells));
    table.write_csv(File::create(in_repository(ROWS))?)?;
    let old = fs::read_to_string(in_repository(PAGE))?;
    let (introduction, _) = old.split_once(MARK).with_context(|| format!("{PAGE} lacks the line {MARK}"))?;
    Ok(fs::write(in_repository(PAGE), format!("{introduction}{MARK}\n{}", summary(rows)?))?)
}

fn summary(rows: &[Measured]) -> Result<String> {
    let mut page =
        "\n## The gate, by section\n\n| Section | Rows | False alarms | Right answers |\n|---|---|---|---|\n"
            .to_owned();
    for section in rows.chunk_by(|a, b| a.section == b.section) {
        let shares = |is: fn(Bound) -> bool| {
            Vec::from_iter(section.iter().filter(|row| is(row.bound)).map(|row| row.share))
        };
        let alarms = shares(|bound| matches!(bound, Bound::Level));
        let answers = shares(|bound| matches!(bound, Bound::AtLeast(_) | Bound::Coverage(_)));
        if let count @ 1.. = alarms.len() + answers.len() {
            writeln!(page, "| {} | {count} | {} | {} |", section[0].section, range(alarms), range(answers))?;
        }
    }
    page += "\n## Limits\n\nThese rows have no bound, and are not in the table above.\n\n| Series | Share |\n|---|---|\n";
    for row in rows.iter().filter(|row| matches!(row.bound, Bound::Limit)) {
        writeln!(page, "| {} | {:.3} |", row.name, row.share)?;
    }
    Ok(page)
}

fn range(mut shares: Vec<f64>) -> String {
    shares.sort_by(f64::total_cmp);
    shares.first().zip(shares.last()).map_or(String::new(), |(low, high)| format!("{low:.3} to {high:.3}"))
}
