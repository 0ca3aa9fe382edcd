//! Outliers in words and tables.

use blockshift::Outcome;
use blockshift::diagnostics::outliers::{Outlier, Outliers, Standing};
use blockshift::outliers::Options;

use crate::words::{counted, printable, rounded};
use crate::{Report, Table, describe_input};

impl Report for Outcome<Options, Outliers> {
    fn text(&self) -> String {
        let Outliers { outliers, standings, grubbs, .. } = &self.findings;
        let furthest = standings.iter().find(|standing| *grubbs > 0.0 && standing.z_score == *grubbs);
        let furthest = furthest.map_or(String::new(), |Standing { time, .. }| {
            format!(
                " Furthest from the mean of the others is {} (Z = {}).",
                printable(time),
                rounded(*grubbs)
            )
        });
        let table = if outliers.is_empty() { String::new() } else { outlier_table(outliers).text() };
        format!("{}\n{}{furthest}\n\n{table}", describe_input(&self.input), verdict(&self.findings))
    }

    fn tables(&self) -> Vec<Table> {
        let row = |Standing { index, time, beta, z_score, score }: &Standing| {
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
                                 to call outliers. If they come in a cycle, give its length with --period."
                .to_owned()
        }
        0 => "No outlier was found.".to_owned(),
        count => format!("Found {}.", counted(count, "outlier", "outliers")),
    }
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
