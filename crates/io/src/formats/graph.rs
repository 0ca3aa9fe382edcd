//! What GML and GraphML have in common: nodes with ids, and edges with attributes.

use foldhash::{HashMap, HashSet};

use super::Context;
use crate::collector::Collector;
use crate::error::{ErrorKind, Result, quoted};
use crate::table::number::Notation;

/// The attributes that are read, likeliest first.
const LABELS: [&str; 2] = ["label", "name"];
const WEIGHTS: [&str; 2] = ["weight", "value"];
const TIMES: [&str; 3] = ["time", "timestamp", "date"];

/// The attributes of a node or an edge.
#[derive(Debug, Default, Clone)]
pub struct Item(Vec<(&'static str, String)>);

impl Item {
    /// Sets an attribute, if it is one that is read.
    pub fn set(&mut self, key: &str, value: &str) {
        let mut known =
            ["id", "source", "target", "directed"].into_iter().chain(LABELS).chain(WEIGHTS).chain(TIMES);
        if let Some(key) = known.find(|known| known.eq_ignore_ascii_case(key)) {
            self.0.retain(|(own, _)| *own != key);
            self.0.push((key, value.trim().to_owned()));
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(own, value)| *own == key && !value.is_empty()).map(|(_, value)| value.as_str())
    }
}

#[derive(Debug, Default)]
pub struct Graph {
    pub directed: bool,
    pub nodes: Vec<Item>,
    pub edges: Vec<Item>,
}

/// Each graph is a snapshot, unless its edges have times.
pub fn collect(graphs: &[Graph], context: &Context, into: &mut Collector) -> Result<()> {
    if graphs.is_empty() {
        return Err(ErrorKind::Malformed.error("there is no graph", "check that this is the right file"));
    }
    for (index, graph) in graphs.iter().enumerate() {
        graph.collect(
            &if graphs.len() == 1 { context.label.to_owned() } else { index.to_string() },
            context,
            into,
        )?;
    }
    Ok(())
}

impl Graph {
    /// Labels name the nodes if they tell them all apart, and otherwise ids do.
    fn names(&self) -> Result<(Vec<&str>, Vec<&str>)> {
        let every = |key: &str| self.nodes.iter().map(|node| node.get(key)).collect::<Option<Vec<&str>>>();
        let are_distinct = |names: &Vec<&str>| names.iter().collect::<HashSet<_>>().len() == names.len();
        let ids = every("id").filter(are_distinct);
        let ids = ids.ok_or_else(|| {
            ErrorKind::Malformed.error("a node has no id, or shares one", "give each node its own id")
        })?;
        Ok((LABELS.into_iter().filter_map(every).find(are_distinct).unwrap_or_else(|| ids.clone()), ids))
    }

    fn collect(&self, label: &str, context: &Context, into: &mut Collector) -> Result<()> {
        let (names, ids) = self.names()?;
        let node_of: HashMap<&str, u32> = ids.into_iter().zip(into.declare(&names)?).collect();
        let is_used = |key: &&str| self.edges.iter().any(|edge| edge.get(key).is_some());
        let (weight, time) = (WEIGHTS.into_iter().find(is_used), TIMES.into_iter().find(is_used));
        into.has_events |= time.is_some();
        if time.is_none() {
            into.at(label.as_bytes(), 0)?;
        }
        for edge in &self.edges {
            let end = |key: &str| {
                let id = edge.get(key).unwrap_or_default();
                let unknown = || {
                    ErrorKind::Malformed
                        .error(format!("an edge's {key} {} is not a node", quoted(id)), "declare every node")
                };
                node_of.get(id).copied().ok_or_else(unknown)
            };
            let (source, target) = (end("source")?, end("target")?);
            let weight = weight.and_then(|key| edge.get(key));
            let weight = weight
                .map_or(Ok(1.0), |text| Notation::default().weight(text.as_bytes(), context.options))?;
            if let Some(key) = time {
                into.at(edge.get(key).unwrap_or_default().as_bytes(), 0)?;
            }
            let is_directed =
                edge.get("directed").map_or(self.directed, |flag| flag == "true" || flag == "1");
            into.push_tie(source, target, weight, is_directed)?;
        }
        Ok(())
    }
}
