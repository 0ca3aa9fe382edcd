//! What is known about scans or samples, and the columns that say it.

use blockshift_network::{Covariate, Factor};

use crate::error::{ErrorKind, Result, quoted};
use crate::formats::roles::{TimeColumns, column_name, first_named};
use crate::labels::tidy;
use crate::table::number::{Notation, is_missing, is_number};
use crate::table::{Line, words};
use crate::{Columns, ReadOptions, Role};

/// Header names, likeliest first.
pub const SUBJECTS: &str = "subject participantid subjectid participant subid sub subj donor donorid individual \
    individualid patientid patient mouse mouseid animal animalid";
/// A group or a stratum changes the question, so neither is guessed from any name but its own.
const FACTORS: [(Role, &str); 3] =
    [(Role::Subject, SUBJECTS), (Role::Group, "group"), (Role::Stratum, "stratum")];
const STAGES: &str = "age stage year month week day hour years months weeks days hours";
const TRUTHS: [&str; 6] = ["0", "1", "yes", "no", "true", "false"];

/// What is known about the scans of a cohort, or the samples of a table: in each list, one entry for each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Design {
    /// An age, a date or any ordered label. Without it, scans keep their order.
    pub time: Option<Vec<String>>,
    /// Who was scanned or sampled.
    pub subject: Option<Vec<String>>,
    /// The groups to compare.
    pub group: Option<Vec<String>>,
    /// A site, within which scans may be exchanged.
    pub stratum: Option<Vec<String>>,
    /// Effects to remove.
    pub covariates: Vec<Covariate>,
    /// The name of the column that holds the time.
    pub time_column: Option<String>,
    /// The columns that have no role.
    pub unused: Vec<UnusedColumn>,
    /// What messages call each item of a list in memory, if not "item 0" and so on.
    pub names: Option<Vec<String>>,
}

/// A column that was given no role, such as a head coil, and that may still explain a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnusedColumn {
    /// Its header.
    pub name: String,
    /// One for each scan; none where it is missing.
    pub cells: Vec<Option<String>>,
}

impl UnusedColumn {
    pub(crate) fn select(&self, items: &[usize]) -> Self {
        Self { name: self.name.clone(), cells: items.iter().map(|&item| self.cells[item].clone()).collect() }
    }
}

impl Design {
    /// Refuses lists that do not have one entry for each of so many `items`.
    pub(crate) fn check(&self, count: usize, items: &str) -> Result<()> {
        let lists = [&self.time, &self.subject, &self.group, &self.stratum, &self.names]
            .into_iter()
            .flatten()
            .map(Vec::len);
        match lists.chain(self.covariates.iter().map(|own| own.values.len())).find(|&length| length != count)
        {
            Some(length) => Err(ErrorKind::Options.error(
                format!("there are {count} {items}, but a list about them has {length} entries"),
                "give one entry for each",
            )),
            None => Ok(()),
        }
    }

    /// What is known about some of the items.
    pub(crate) fn select(&self, items: &[usize]) -> Self {
        let [time, subject, group, stratum, names] =
            [&self.time, &self.subject, &self.group, &self.stratum, &self.names]
                .map(|all| all.as_ref().map(|all| items.iter().map(|&item| all[item].clone()).collect()));
        let covariate = |all: &Covariate| Covariate {
            name: all.name.clone(),
            values: items.iter().map(|&item| all.values[item]).collect(),
        };
        let covariates = self.covariates.iter().map(covariate).collect();
        let unused = self.unused.iter().map(|column| column.select(items)).collect();
        Self {
            time,
            subject,
            group,
            stratum,
            covariates,
            time_column: self.time_column.clone(),
            unused,
            names,
        }
    }

    /// Whether an item has an entry in every list.
    pub(crate) fn is_complete(&self, item: usize) -> bool {
        let mut lists = [&self.time, &self.subject, &self.group, &self.stratum].into_iter().flatten();
        lists.all(|all| !is_missing(all[item].as_bytes()))
            && self.covariates.iter().all(|all| all.values[item].is_finite())
    }
}

/// Whether a column holds an age or a pseudotime, which orders independent samples.
pub fn is_age(name: &str) -> bool {
    let words = words(name);
    words.first().is_some_and(|first| first == "age") || words.concat().contains("pseudotime")
}

/// The columns that may be the time if none is called so, likeliest first.
pub fn stages(header: &Line) -> impl Iterator<Item = usize> {
    first_named(header, STAGES).into_iter().chain(header.cells.iter().position(|name| is_age(name)))
}

/// The columns that have a role in a design.
pub struct Cast {
    pub time: Option<TimeColumns>,
    /// Of the subject, the group and the stratum.
    factors: [Option<usize>; 3],
    adjusted: Vec<usize>,
}

impl Cast {
    /// The roles that the options give, whose columns `find` looks up, and for the others those that the header
    /// names. `guess_time` is told which columns are taken.
    pub fn new(
        header: &Line,
        rows: &[Line],
        options: &ReadOptions,
        find: impl Fn(&str) -> Result<usize>,
        guess_time: impl FnOnce(&[usize]) -> Option<usize>,
    ) -> Result<Self> {
        let first = rows.first().unwrap_or(header);
        let time =
            options.column(Role::Time).map(|wanted| TimeColumns::given(wanted, Some(header), first, &find));
        let adjusted = options.adjust.iter().map(|name| find(name)).collect::<Result<_>>()?;
        let mut cast = Self { time: time.transpose()?, factors: [None; 3], adjusted };
        for (factor, (role, _)) in cast.factors.iter_mut().zip(FACTORS) {
            *factor = options.column(role).map(&find).transpose()?;
        }
        let taken = cast.columns();
        // A column called "patient" may only say who is one.
        let is_flag = |column: usize| {
            header.cell(column).eq_ignore_ascii_case("patient")
                && rows
                    .iter()
                    .all(|row| TRUTHS.iter().any(|truth| row.cell(column).eq_ignore_ascii_case(truth)))
        };
        for (factor, (_, names)) in cast.factors.iter_mut().zip(FACTORS) {
            *factor =
                factor
                    .or(first_named(header, names)
                        .filter(|&column| !taken.contains(&column) && !is_flag(column)));
        }
        if cast.time.is_none() {
            let around = |time| TimeColumns::around(time, Some(header), first, || rows.to_vec());
            cast.time = guess_time(&cast.columns()).map(around).transpose()?;
        }
        Ok(cast)
    }

    pub fn columns(&self) -> Vec<usize> {
        let times = self.time.iter().flat_map(TimeColumns::columns);
        times.chain(self.factors.into_iter().flatten()).chain(self.adjusted.iter().copied()).collect()
    }

    /// The roles as `columns` takes them.
    pub fn roles(&self, header: &Line) -> Columns {
        let name = |column: usize| column_name(column, Some(header));
        let time = self.time.as_ref().map(|time| time.columns().map(name).collect::<Vec<_>>().join("+"));
        let factors = FACTORS.iter().zip(self.factors).map(|(&(role, _), column)| (role, column.map(name)));
        Columns(
            [(Role::Time, time)]
                .into_iter()
                .chain(factors)
                .filter_map(|(role, name)| Some((role, name?)))
                .collect(),
        )
    }

    /// What the rows say. A covariate that is missing is NaN.
    pub fn design(&self, header: &Line, rows: &[Line], options: &ReadOptions) -> Result<Design> {
        let notation =
            |column: usize| Notation::of(rows.iter().map(|row| row.cell(column)), false, options.decimal);
        let times = |columns: &TimeColumns| -> Result<Vec<String>> {
            let (notation, mut time) = (notation(columns.first())?, Vec::new());
            let spell = |row: &Line| {
                columns.spell(|column| row.cell(column).as_bytes(), &mut time);
                notation.plain(&String::from_utf8_lossy(&time))
            };
            Ok(rows.iter().map(spell).collect())
        };
        let [subject, group, stratum] = self
            .factors
            .map(|column| column.map(|column| rows.iter().map(|row| tidy(row.cell(column))).collect()));
        let time = self.time.as_ref().map(times).transpose()?;
        let time_column = self.time.as_ref().map(|time| header.cell(time.first()).to_owned());
        let unused = |column: usize| {
            let cell = |row: &Line| Some(tidy(row.cell(column))).filter(|cell| !is_missing(cell.as_bytes()));
            UnusedColumn { name: header.cell(column).to_owned(), cells: rows.iter().map(cell).collect() }
        };
        let used = self.columns();
        let unused = (0..header.cells.len()).filter(|column| !used.contains(column)).map(unused).collect();
        let mut design = Design {
            time,
            subject,
            group,
            stratum,
            covariates: Vec::new(),
            time_column,
            unused,
            names: None,
        };
        for &column in &self.adjusted {
            design.covariates.extend(covariates(header.cell(column), rows, column, notation(column)?)?);
        }
        Ok(design)
    }
}

/// A column of numbers is one covariate; a column of words is one for each level but the first.
fn covariates(name: &str, rows: &[Line], column: usize, notation: Notation) -> Result<Vec<Covariate>> {
    let is_absent = |row: &Line| is_missing(row.cell(column).as_bytes());
    let cells: Vec<&str> = rows.iter().filter(|row| !is_absent(row)).map(|row| row.cell(column)).collect();
    if 2 * cells.iter().filter(|cell| is_number(cell)).count() > cells.len() {
        let value = |row: &Line| {
            let value = notation.parse(row.cell(column).as_bytes()).filter(|value| value.is_finite());
            value.or(is_absent(row).then_some(f64::NAN)).ok_or_else(|| {
                let found = format!("the {name} {} is not a number", quoted(row.cell(column)));
                ErrorKind::Malformed
                    .error(found, "correct it, or write n/a to leave the row out")
                    .at_line(row.number)
            })
        };
        return Ok(vec![Covariate {
            name: name.to_owned(),
            values: rows.iter().map(value).collect::<Result<_>>()?,
        }]);
    }
    let Factor { levels, .. } = Factor::new(&cells);
    if 2 * levels.len() > rows.len() {
        let found = format!(
            "{} has {} different values in {} rows, and would explain everything",
            quoted(name),
            levels.len(),
            rows.len()
        );
        return Err(ErrorKind::Options.error(found, "give `adjust` numbers, or a few categories"));
    }
    crate::limits::IMPLIED_CELLS.product(&[levels.len(), rows.len()])?;
    let indicator = |level: &String| Covariate {
        name: format!("{name}={level}"),
        values: rows
            .iter()
            .map(|row| if is_absent(row) { f64::NAN } else { f64::from(row.cell(column) == level) })
            .collect(),
    };
    Ok(levels.iter().skip(1).map(indicator).collect())
}
