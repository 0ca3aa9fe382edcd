//! The shapes in which the R side hands over data.

use std::path::PathBuf;

use blockshift::io::memory::Graph;
use blockshift::io::{Array, Design, Names, Values};
use blockshift::network::Covariate;
use blockshift_frontend::Source;
use savvy::{IntegerSexp, ListSexp, Result, savvy_err};

use crate::columns::table;
use crate::from_r::Fields;

pub fn source(data: &ListSexp) -> Result<Source> {
    let data = &Fields(data);
    Ok(match data.get("kind")? {
        "paths" => Source::Paths(data.texts("paths")?.into_iter().flatten().map(PathBuf::from).collect()),
        "array" => array(data).map(|(array, names)| Source::Array(array, names))?,
        "samples" => {
            let (array, names) = array(data)?;
            Source::Samples(array, names, design(data)?)
        }
        "arrays" => Source::Arrays(data.each("items", array)?, design(data)?),
        "graphs" => Source::Graphs(data.each("items", graph)?, design(data)?),
        "table" => Source::Table(table(data)?),
        "tables" => Source::Tables(data.each("items", table)?, design(data)?),
        kind => return Err(savvy_err!("there is no kind of data called {kind}")),
    })
}

fn array(array: &Fields) -> Result<(Array, Names)> {
    let shape = Vec::from_iter(array.get::<IntegerSexp>("shape")?.iter().map(|&length| length as usize));
    let names = Names { nodes: array.texts("nodes")?, times: array.texts("times")? };
    Ok((Array::column_major(&shape, Values::F64(array.numbers("values")?))?, names))
}

fn graph(graph: &Fields) -> Result<Graph> {
    let edges =
        graph.places("sources")?.into_iter().zip(graph.places("targets")?).zip(graph.numbers("weights")?);
    Ok(Graph {
        nodes: graph.texts("nodes")?.unwrap_or_default(),
        edges: edges.map(|((source, target), weight)| (source, target, weight)).collect(),
        directed: graph.get("directed")?,
    })
}

fn design(data: &Fields) -> Result<Design> {
    let covariate = |own: &Fields| {
        Ok(Covariate { name: own.get::<&str>("name")?.to_owned(), values: own.numbers("values")? })
    };
    Ok(Design {
        time: data.texts("time")?,
        subject: data.texts("subject")?,
        group: data.texts("group")?,
        stratum: data.texts("stratum")?,
        covariates: data.each("covariates", covariate)?,
        names: data.texts("item_names")?,
        ..Design::default()
    })
}
