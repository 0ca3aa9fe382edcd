//! The shapes in which the Python side hands over data. Buffers are copied, since the work outlasts the GIL.

use blockshift::io::memory::Graph;
use blockshift::io::{Array, Design, Names, Values};
use blockshift::network::Covariate;
use pyo3::buffer::{Element, PyBuffer};

use crate::options::refused;
use pyo3::prelude::*;

type Labels = Option<Vec<String>>;

fn copied<T: Element>(buffer: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    PyBuffer::get(buffer)?.to_vec(buffer.py())
}

/// An array of `uint8`, `float32` or `float64`, with the names of its nodes and times.
#[derive(FromPyObject)]
pub struct Named<'py>(Bound<'py, PyAny>, Labels, Labels);

impl Named<'_> {
    pub fn into_array(self) -> PyResult<(Array, Names)> {
        let Self(array, nodes, times) = self;
        let values = match array.getattr("itemsize")?.extract()? {
            1_usize => Values::U8(copied(&array)?),
            4 => Values::F32(copied(&array)?),
            _ => Values::F64(copied(&array)?),
        };
        let shape: Vec<usize> = array.getattr("shape")?.extract()?;
        Ok((Array::new(&shape, values).map_err(refused)?, Names { nodes, times }))
    }
}

/// A table's columns.
#[derive(FromPyObject)]
pub struct Table(Vec<NamedColumn>);

#[derive(FromPyObject)]
struct NamedColumn(String, Cells);

/// The kinds of column, which are told apart by the types of their buffers.
#[derive(FromPyObject)]
enum Cells {
    Numbers(#[pyo3(from_py_with = copied)] Vec<f64>),
    Integers(#[pyo3(from_py_with = copied)] Vec<i64>),
    Coded(#[pyo3(from_py_with = copied)] Vec<u32>, Vec<String>, bool),
    Instants(#[pyo3(from_py_with = copied)] Vec<i64>, i64, bool),
}

impl From<Table> for blockshift_frontend::Table {
    fn from(Table(columns): Table) -> Self {
        columns.into_iter().map(|NamedColumn(name, cells)| (name, cells.into())).collect()
    }
}

impl From<Cells> for blockshift_frontend::Cells {
    fn from(cells: Cells) -> Self {
        match cells {
            Cells::Numbers(numbers) => Self::Numbers(numbers),
            Cells::Integers(numbers) => Self::Integers(numbers),
            Cells::Coded(codes, labels, is_ordered) => Self::Coded { codes, labels, is_ordered },
            Cells::Instants(ticks, nanoseconds, is_utc) => Self::Instants { ticks, nanoseconds, is_utc },
        }
    }
}

/// One network, by its edges.
#[derive(FromPyObject)]
pub struct Edges {
    nodes: Vec<String>,
    #[pyo3(from_py_with = copied)]
    sources: Vec<u32>,
    #[pyo3(from_py_with = copied)]
    targets: Vec<u32>,
    #[pyo3(from_py_with = copied)]
    weights: Vec<f64>,
    directed: bool,
}

impl From<Edges> for Graph {
    fn from(Edges { nodes, sources, targets, weights, directed }: Edges) -> Self {
        let edges = sources.into_iter().zip(targets).zip(weights);
        Self {
            nodes,
            edges: edges.map(|((source, target), weight)| (source, target, weight)).collect(),
            directed,
        }
    }
}

/// What is known about each network of a list.
#[derive(FromPyObject)]
pub struct Facts {
    time: Labels,
    subject: Labels,
    group: Labels,
    stratum: Labels,
    covariates: Vec<(String, Vec<f64>)>,
}

impl From<Facts> for Design {
    fn from(Facts { time, subject, group, stratum, covariates }: Facts) -> Self {
        let covariates = covariates.into_iter().map(|(name, values)| Covariate { name, values }).collect();
        Self { time, subject, group, stratum, covariates, ..Self::default() }
    }
}
