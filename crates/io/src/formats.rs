//! One module per format, and the choice between them, which goes by content and never by name.

mod archive;
mod binary;
mod context;
pub mod edge_list;
mod foreign;
mod geo;
mod gexf;
mod gml;
mod graph;
mod graphml;
mod grid;
mod market;
mod matlab;
mod measurements;
pub mod npy;
#[cfg(feature = "parquet")]
mod parquet;
pub mod roles;
mod sparse;
pub mod store;
mod variables;
#[cfg(feature = "xlsx")]
mod xlsx;
mod xml;

#[cfg(not(feature = "parquet"))]
mod parquet {
    use super::{Account, ReadOptions, Result, Table, foreign};

    pub const MAGIC: &[u8] = b"PAR1\x15";

    pub fn table(_: Vec<u8>, _: &ReadOptions, _: &mut Account) -> Result<Table> {
        Err(foreign::refusal(("a Parquet file", "save it as CSV, or build with the feature \"parquet\"")))
    }
}

#[cfg(not(feature = "xlsx"))]
mod xlsx {
    use super::{Account, ReadOptions, Result, foreign};

    pub fn text(_: &[u8], _: &ReadOptions, _: &mut Account) -> Result<Vec<u8>> {
        Err(foreign::refusal(("a workbook", "save it as CSV, or build with the feature \"xlsx\"")))
    }
}

use std::path::Path;

use blockshift_network::Series;

use self::archive::Archive;
pub use self::context::Context;
use self::graph::Graph;
use self::grid::Grid;
use self::variables::Variables;
use crate::collector::Collector;
use crate::error::{ErrorKind, ReadError, Result};
use crate::file::Stream;
use crate::labels::utf8;
use crate::samples::Samples;
use crate::table::Table;
use crate::{Account, ReadOptions};

/// A text format shows itself within this many bytes.
const OPENING: usize = 4096;
const WORKBOOK: &str = "workbook";

/// What a file holds, before it is taken as networks or as measurements.
pub enum Content {
    Table(Table),
    /// A table of probes by samples, and what is known about those.
    Expression(Table, geo::Characteristics),
    Variables(Variables),
    Graphs(Vec<Graph>),
    Store(Series),
}

impl Content {
    pub fn open(path: &Path, options: &ReadOptions, account: &mut Account) -> Result<Self> {
        Self::new(Stream::open(path)?, options, account)
    }

    pub fn new(stream: Stream, options: &ReadOptions, account: &mut Account) -> Result<Self> {
        let head = &stream.head;
        let (format, content) = if head.starts_with(npy::MAGIC) {
            ("NumPy array", Self::Variables(Variables::single(npy::parse(stream.into_bytes()?)?)))
        } else if head.starts_with(store::MAGIC) {
            ("Blockshift store", Self::Store(store::decode(&stream.into_bytes()?)?))
        } else if head.starts_with(parquet::MAGIC) {
            ("Parquet", Self::Table(parquet::table(stream.into_bytes()?, options, account)?))
        } else if head.starts_with(archive::MAGIC) {
            Self::zipped(&stream.into_bytes()?, options, account)?
        } else if matlab::version(head) == Some(1) {
            ("MATLAB file", Self::Variables(matlab::parse(&stream.into_bytes()?)?))
        } else if matlab::version(head).is_some() {
            return Err(foreign::refusal((
                "a MATLAB file of version 7.3",
                "in MATLAB, save(\"x.mat\", \"name\", \"-v7\")",
            )));
        } else if let Some(refusal) = foreign::binary(head) {
            return Err(refusal);
        } else {
            Self::text(stream.decoded()?, account)?
        };
        format.clone_into(&mut account.format);
        Ok(content)
    }

    fn zipped(bytes: &[u8], options: &ReadOptions, account: &mut Account) -> Result<(&'static str, Self)> {
        let mut archive = Archive::new(bytes)?;
        if archive.has(".npy") {
            Ok(("NumPy archive", Self::Variables(archive.arrays()?)))
        } else if archive.has("workbook.xml") {
            archive.for_each(|_, _| Ok(()))?;
            let text = xlsx::text(bytes, options, account)?;
            Ok((WORKBOOK, Self::Table(Table::new(text.into(), account)?)))
        } else {
            Err(foreign::refusal((
                "a zip archive, but neither .npz nor .xlsx",
                "unpack it, or save the sheet as .xlsx or CSV",
            )))
        }
    }

    fn text(stream: Stream, account: &mut Account) -> Result<(&'static str, Self)> {
        let opening = String::from_utf8_lossy(&stream.head[..stream.head.len().min(OPENING)]).into_owned();
        Ok(if market::is_banner(opening.trim_start().as_bytes()) {
            (
                "Matrix Market",
                Self::Variables(Variables::single(market::parse(utf8(&stream.into_bytes()?)?.trim_start())?)),
            )
        } else if opening.trim_start().starts_with('<') && opening.contains("<graphml") {
            ("GraphML", Self::Graphs(graphml::parse(utf8(&stream.into_bytes()?)?)?))
        } else if opening.trim_start().starts_with('<') && opening.contains("<gexf") {
            ("GEXF", Self::Graphs(gexf::parse(utf8(&stream.into_bytes()?)?)?))
        } else if geo::is_series_matrix(&opening) {
            let (table, characteristics) = geo::parse(utf8(&stream.into_bytes()?)?, account)?;
            ("GEO series matrix", Self::Expression(table, characteristics))
        } else if gml::is_gml(&opening) {
            ("GML", Self::Graphs(gml::parse(utf8(&stream.into_bytes()?)?)?))
        } else if let Some(refusal) = foreign::text(&opening) {
            return Err(refusal);
        } else {
            ("table", Self::Table(Table::new(stream, account)?))
        })
    }

    pub fn is_edge_list(&self, options: &ReadOptions) -> bool {
        matches!(self, Self::Table(table) if Grid::of_matrix(table, options).is_none())
    }

    /// Refuses the options that do nothing for this content.
    pub fn check_use(&self, options: &ReadOptions, account: &Account) -> Result<()> {
        let (input, mut uses): (_, Vec<&str>) = match self {
            Self::Table(_) | Self::Expression(..) if options.samples => {
                ("a table of samples", vec!["columns", "adjust", "names", "transpose"])
            }
            Self::Table(_) if options.vectorised => {
                ("vectorised networks", vec!["columns", "adjust", "names", "transpose"])
            }
            Self::Table(table) if Grid::of_matrix(table, options).is_some() => ("a matrix", vec!["names"]),
            Self::Table(_) | Self::Expression(..) => ("an edge list", vec!["columns", "split"]),
            Self::Variables(variables) if variables.are_named() => {
                ("an array", vec!["names", "transpose", "variable"])
            }
            Self::Variables(_) => ("an array", vec!["names", "transpose"]),
            Self::Graphs(_) => ("a graph file", vec!["columns", "decimal"]),
            Self::Store(_) => ("a store", Vec::new()),
        };
        if let Self::Table(table) | Self::Expression(table, _) = self {
            uses.extend((!table.is_typed).then_some("decimal"));
            uses.extend((account.format == WORKBOOK).then_some("variable"));
        }
        options.check_use(input, &uses)
    }

    /// The networks that it holds.
    pub fn networks(self, context: &Context, account: Account) -> Result<Collector> {
        let context = &Context { options: &context.options.for_data(), ..*context };
        self.check_use(context.options, &account)?;
        let mut into = Collector::new(account, context.options);
        match self {
            Self::Table(table) => match Grid::of_matrix(&table, context.options) {
                Some(grid) => {
                    "matrix".clone_into(&mut into.account.format);
                    grid.collect(table, context, &mut into)?;
                }
                None => edge_list::collect(table, context, &mut into)?,
            },
            Self::Expression(..) => return Err(genes_in_rows()),
            Self::Variables(variables) => variables.collect(context, &mut into)?,
            Self::Graphs(graphs) => graph::collect(&graphs, context, &mut into)?,
            Self::Store(series) => store::collect(&series, &mut into)?,
        }
        Ok(into)
    }

    /// The measurements, or the vectorised networks, that it holds.
    pub fn samples(self, context: &Context, account: &mut Account) -> Result<Samples> {
        let context = &Context { options: &context.options.for_data(), ..*context };
        self.check_use(context.options, account)?;
        match self {
            Self::Table(table) => measurements::read(table, Vec::new(), context, account),
            Self::Expression(..) if !context.options.transpose => Err(genes_in_rows()),
            Self::Expression(table, characteristics) => {
                let samples = measurements::read(table, characteristics, context, account);
                samples.map(Samples::independent)
            }
            Self::Variables(variables) => variables.samples(context, account),
            Self::Graphs(_) | Self::Store(_) => {
                let hint = if context.options.vectorised { "drop `vectorised`" } else { "drop `samples`" };
                Err(ErrorKind::Options.error("this file holds networks, not measurements", hint))
            }
        }
    }
}

fn genes_in_rows() -> ReadError {
    ErrorKind::Options.error(
        "a GEO series matrix holds measurements, with genes in rows",
        "give both `samples` and `transpose`",
    )
}

/// A file that must be a table.
pub fn table(path: &Path, account: &mut Account) -> Result<Table> {
    let mut own = Account::default();
    let Content::Table(table) = Content::open(path, &ReadOptions::default(), &mut own)? else {
        return Err(ErrorKind::Malformed
            .error(format!("this is a {}, not a table", own.format), "give a CSV, TSV or .xlsx file"));
    };
    own.notes.into_iter().for_each(|note| account.note(note));
    Ok(table)
}
