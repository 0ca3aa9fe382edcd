//! Input before and after it is read.

use std::path::PathBuf;
use std::sync::Arc;

use blockshift::input::Input;
use blockshift::io;
use blockshift_frontend::Source as Data;
use pyo3::prelude::*;

use crate::arrays::{Edges, Facts, Named, Table};
use crate::options::refused;

/// Data that waits to be read by one job.
#[pyclass(module = "blockshift._core")]
pub struct Source(Option<Data>);

impl Source {
    pub fn take(source: &Bound<'_, Self>) -> PyResult<Data> {
        source.try_borrow_mut()?.0.take().ok_or_else(|| refused("this source has been read already"))
    }
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn paths(paths: Vec<PathBuf>) -> Self {
        Self(Some(Data::Paths(paths)))
    }

    #[staticmethod]
    fn networks(networks: &Networks) -> Self {
        Self(Some(Data::Read(Arc::clone(&networks.0))))
    }

    #[staticmethod]
    fn file(bytes: &[u8]) -> Self {
        Self(Some(Data::File(bytes.to_vec())))
    }

    #[staticmethod]
    fn array(array: Named<'_>) -> PyResult<Self> {
        let (array, names) = array.into_array()?;
        Ok(Self(Some(Data::Array(array, names))))
    }

    #[staticmethod]
    fn arrays(arrays: Vec<Named<'_>>, facts: Facts) -> PyResult<Self> {
        let arrays = arrays.into_iter().map(Named::into_array).collect::<PyResult<_>>()?;
        Ok(Self(Some(Data::Arrays(arrays, facts.into()))))
    }

    #[staticmethod]
    fn graphs(graphs: Vec<Edges>, facts: Facts) -> Self {
        Self(Some(Data::Graphs(graphs.into_iter().map(Edges::into).collect(), facts.into())))
    }

    #[staticmethod]
    fn samples(array: Named<'_>, facts: Facts) -> PyResult<Self> {
        let (array, names) = array.into_array()?;
        Ok(Self(Some(Data::Samples(array, names, facts.into()))))
    }

    #[staticmethod]
    fn table(table: Table) -> Self {
        Self(Some(Data::Table(table.into())))
    }

    #[staticmethod]
    fn tables(tables: Vec<Table>, facts: Facts) -> Self {
        Self(Some(Data::Tables(tables.into_iter().map(Table::into).collect(), facts.into())))
    }
}

/// An input that has been read.
#[pyclass(frozen, module = "blockshift._core")]
pub struct Networks(pub Arc<Input>);

#[pymethods]
impl Networks {
    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| io::write::series(&self.0.series, &path, &self.0.files)).map_err(refused)
    }
}
