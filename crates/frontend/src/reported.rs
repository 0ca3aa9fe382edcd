//! The report of any job.

use blockshift::job::Answer;
use blockshift_report::{Illustrated, Page, Report, Table};
use serde::Serialize;

/// An answer, with the text, the tables and the page of its kind.
#[derive(Debug, Serialize)]
pub struct Reported(pub Answer);

/// `Report` is generic in its serialiser, and so cannot be a trait object.
macro_rules! of_any {
    ($answer:expr, $method:ident) => {
        match $answer {
            Answer::Analysis(outcome) => outcome.$method(),
            Answer::Detection(outcome) => outcome.$method(),
            Answer::Outliers(outcome) => outcome.$method(),
            Answer::Trend(outcome) => outcome.$method(),
            Answer::Communities(outcome) => outcome.$method(),
            Answer::Groups(outcome) => outcome.$method(),
            Answer::Periods(outcome) => outcome.$method(),
            Answer::Inspection(outcome) => outcome.$method(),
        }
    };
}

impl Illustrated for Reported {
    fn page(&self) -> Page<'_> {
        of_any!(&self.0, page)
    }
}

impl Report for Reported {
    fn text(&self) -> String {
        of_any!(&self.0, text)
    }

    fn tables(&self) -> Vec<Table> {
        of_any!(&self.0, tables)
    }
}
