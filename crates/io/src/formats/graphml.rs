//! GraphML.

use std::rc::Rc;

use foldhash::HashMap;

use super::graph::{Graph, Item, STRUCTURE};
use super::xml::{self, Element, Handler};
use crate::error::{ErrorKind, Result};

pub fn parse(text: &str) -> Result<Vec<Graph>> {
    let mut document = Document::default();
    xml::walk(text, &mut document)?;
    let defaults = Rc::new(document.defaults);
    Ok(document.graphs.into_iter().map(|graph| Graph { defaults: Rc::clone(&defaults), ..graph }).collect())
}

#[derive(Default)]
struct Document {
    graphs: Vec<Graph>,
    /// The name of the attribute that each key stands for.
    names: HashMap<String, Rc<str>>,
    defaults: Item,
    /// The nodes and edges that are open; a node may hold a graph.
    items: Vec<Item>,
}

impl Handler for Document {
    fn open(&mut self, path: &[Element]) -> Result<()> {
        let [.., element] = path else { return Ok(()) };
        match element.tag.as_str() {
            "key" => {
                let name = Some(element.get("attr.name"))
                    .filter(|name| !name.is_empty())
                    .unwrap_or(element.get("id"));
                // Data called "id" or "source" must not replace the structure's own.
                if !STRUCTURE.iter().any(|own| own.eq_ignore_ascii_case(name)) {
                    self.names.insert(element.get("id").to_owned(), name.into());
                }
            }
            "graph" if self.items.is_empty() => {
                self.graphs
                    .push(Graph { directed: element.get("edgedefault") == "directed", ..Graph::default() });
            }
            "node" | "edge" => {
                let mut item = Item::default();
                STRUCTURE.into_iter().for_each(|key| item.set(key, element.get(key)));
                self.items.push(item);
            }
            "hyperedge" => {
                return Err(
                    ErrorKind::Unsupported.error("the graph has hyperedges", "replace each by its pairs")
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, path: &[Element], text: &str) {
        let [.., parent, element] = path else { return };
        let name = |key: &str| self.names.get(key).cloned();
        match (element.tag.as_str(), parent.tag.as_str(), self.graphs.last_mut()) {
            ("default", "key", _) if ["edge", "all", ""].contains(&parent.get("for")) => {
                name(parent.get("id")).into_iter().for_each(|name| self.defaults.set(name, text));
            }
            ("data", "node" | "edge", _) => {
                self.items
                    .last_mut()
                    .zip(name(element.get("key")))
                    .into_iter()
                    .for_each(|(item, name)| item.set(name, text));
            }
            ("node", _, Some(graph)) => graph.nodes.extend(self.items.pop()),
            ("edge", _, Some(graph)) => graph.edges.extend(self.items.pop()),
            _ => {}
        }
    }
}
