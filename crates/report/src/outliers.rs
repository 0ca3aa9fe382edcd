//! Outliers in words and tables.

use blockshift::Outcome;
use blockshift::diagnostics::outliers::{Outlier, OutlierScore, Outliers};
use blockshift::outliers::Options;

use crate::words::{counted, listed, printable, rounded};
use crate::{Report, Table, describe_input};

const TIMES_SHOWN: usize = 5;

impl Report for Outcome<Options, Outliers> {
    fn text(&self) -> String {
        let outliers = &self.findings.outliers;
        let table = if outliers.is_empty() { String::new() } else { outlier_table(outliers).text() };
        format!("{}\n{}\n\n{table}", describe_input(&self.input), verdict(&self.findings))
    }

    fn tables(&self) -> Vec<Table> {
        let row = |OutlierScore { index, time, beta, z_score, score, .. }: &OutlierScore| {
            [time.clone().into(), (*index).into(), (*beta).into(), (*z_score).into(), (*score).into()]
        };
        let columns = ["time", "index", "distance", "z-score", "score"];
        let distances = Table::new("distances", columns, self.findings.standings.iter().map(row));
        vec![outlier_table(&self.findings.outliers), distances]
    }
}

fn verdict(found: &Outliers) -> String {
    match found.outliers.len() {
        0 if found.recurring => {
            "Over a fifth of the snapshots are unlike their neighbours, which is too many \
                                 to call outliers. If they come in a cycle, give its length as `period`."
                .to_owned()
        }
        0 => {
            let most = found.standings.iter().max_by(|a, b| a.score.total_cmp(&b.score));
            let nearest = most.filter(|most| most.score > 0.0).map(|OutlierScore { time, score, .. }| {
                format!(" The highest score is {}, at {}.", rounded(*score), printable(time))
            });
            format!("No outlier was found.{}", nearest.unwrap_or_default())
        }
        count => {
            let mut times: Vec<String> =
                found.outliers.iter().take(TIMES_SHOWN).map(|one| printable(&one.time)).collect();
            times.extend((count > TIMES_SHOWN).then(|| format!("{} more", count - TIMES_SHOWN)));
            format!("Found {}: {}.", counted(count, "outlier", "outliers"), listed(&times))
        }
    }
}

/// Its time, and whose scan it is.
pub(crate) fn name(Outlier { time, subject, .. }: &Outlier) -> String {
    subject.as_ref().map_or(time.clone(), |subject| format!("{time} ({subject})"))
}

pub(crate) fn outlier_table(outliers: &[Outlier]) -> Table {
    let row = |outlier: &Outlier| [outlier.time.clone().into(), outlier.index.into(), outlier.p_value.into()];
    let mut table = Table::new("outliers", ["time", "index", "p-value"], outliers.iter().map(row));
    if outliers.iter().any(|outlier| outlier.subject.is_some()) {
        table.columns.push("subject");
        table
            .rows
            .iter_mut()
            .zip(outliers)
            .for_each(|(row, outlier)| row.push(outlier.subject.clone().into()));
    }
    table
}
