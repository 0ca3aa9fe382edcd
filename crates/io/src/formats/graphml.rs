//! GraphML.

use foldhash::HashMap;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::graph::{Graph, Item};
use crate::error::{ErrorKind, ReadError, Result};
use crate::limits;

pub fn parse(text: &str) -> Result<Vec<Graph>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    Document::default().read(&mut reader).map_err(|error| {
        let before = text.bytes().take(reader.buffer_position() as usize);
        error.at_line(1 + before.filter(|&byte| byte == b'\n').count() as u64)
    })
}

#[derive(Default)]
struct Document {
    graphs: Vec<Graph>,
    /// The name of the attribute that each key stands for.
    names: HashMap<String, String>,
    /// An edge with every default.
    blank_edge: Item,
    /// The elements that are open, each with the attribute that it sets, if any.
    path: Vec<(String, String)>,
    /// The nodes and edges that are open; a node may hold a graph.
    items: Vec<Item>,
    text: String,
}

impl Document {
    fn read(mut self, reader: &mut Reader<&[u8]>) -> Result<Vec<Graph>> {
        loop {
            match reader.read_event().map_err(ReadError::damaged)? {
                Event::Start(element) => self.open(&element)?,
                Event::End(_) => self.close(),
                Event::Text(text) => self.text.push_str(&text.into_inner()),
                Event::CData(text) => self.text.push_str(&text.into_inner()),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", name.into_inner());
                    self.text.push_str(&unescape(&reference).unwrap_or(reference.as_str().into()));
                }
                Event::Eof if self.path.is_empty() => return Ok(self.graphs),
                Event::Eof => return Err(ReadError::damaged("an element is never closed")),
                _ => {}
            }
        }
    }

    fn open(&mut self, element: &BytesStart) -> Result<()> {
        let attribute = |name: &str| -> Result<String> {
            let found = element.try_get_attribute(name).map_err(ReadError::damaged)?;
            found.map_or(Ok(String::new()), |found| {
                unescape(&found.value).map(String::from).map_err(ReadError::damaged)
            })
        };
        let (tag, mut sets) = (element.local_name().as_ref().to_owned(), String::new());
        match tag.as_str() {
            "key" => {
                let id = attribute("id")?;
                let name = Some(attribute("attr.name")?)
                    .filter(|name| !name.is_empty())
                    .unwrap_or_else(|| id.clone());
                // Data called "id" or "source" must not replace the structure's own.
                if !["id", "source", "target"].contains(&name.to_lowercase().as_str()) {
                    sets = if ["edge", "all", ""].contains(&attribute("for")?.as_str()) {
                        name.clone()
                    } else {
                        sets
                    };
                    self.names.insert(id, name);
                }
            }
            "graph" if self.items.is_empty() => {
                self.graphs
                    .push(Graph { directed: attribute("edgedefault")? == "directed", ..Graph::default() });
            }
            "node" | "edge" => {
                let mut item = if tag == "edge" { self.blank_edge.clone() } else { Item::default() };
                for key in ["id", "source", "target", "directed"] {
                    item.set(key, &attribute(key)?);
                }
                self.items.push(item);
            }
            "data" => sets = self.names.get(&attribute("key")?).cloned().unwrap_or_default(),
            "hyperedge" => {
                return Err(
                    ErrorKind::Unsupported.error("the graph has hyperedges", "replace each by its pairs")
                );
            }
            _ => {}
        }
        self.text.clear();
        self.path.push((tag, sets));
        limits::NESTING.check(self.path.len())
    }

    fn close(&mut self) {
        let Some((tag, sets)) = self.path.pop() else { return };
        let (parent, parent_sets) = self.path.last().map_or(("", ""), |(tag, sets)| (tag, sets));
        match (tag.as_str(), parent, self.graphs.last_mut()) {
            ("default", "key", _) => self.blank_edge.set(parent_sets, &self.text),
            ("data", "node" | "edge", _) => {
                self.items.last_mut().into_iter().for_each(|item| item.set(&sets, &self.text))
            }
            ("node", _, Some(graph)) => graph.nodes.extend(self.items.pop()),
            ("edge", _, Some(graph)) => graph.edges.extend(self.items.pop()),
            _ => {}
        }
        self.text.clear();
    }
}
