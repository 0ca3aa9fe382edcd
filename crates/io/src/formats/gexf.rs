//! GEXF, which Gephi writes: static, dynamic, or in slices.

use std::rc::Rc;

use foldhash::HashMap;

use super::graph::{Graph, Item, STRUCTURE, owned};
use super::xml::{self, Element, Handler};
use crate::error::Result;
use crate::time::{Ending, Spell};

pub fn parse(text: &str) -> Result<Vec<Graph>> {
    let mut document = Document::default();
    xml::walk(text, &mut document)?;
    Ok(document.graphs)
}

#[derive(Default)]
struct Document {
    graphs: Vec<Graph>,
    /// The title of each attribute, by its class and id.
    titles: HashMap<(bool, String), Rc<str>>,
    /// The nodes and edges that are open, and whether each is an edge.
    items: Vec<(Item, bool)>,
}

impl Handler for Document {
    fn open(&mut self, path: &[Element]) -> Result<()> {
        let [.., parent, element] = path else { return Ok(()) };
        match (element.tag.as_str(), self.items.last_mut()) {
            ("graph", None) => {
                let time = Some(element.get("timestamp").to_owned()).filter(|time| !time.is_empty());
                let spells = if element.get("mode") == "slice" && time.is_none() {
                    spells(element)?
                } else {
                    Vec::new()
                };
                let directed = element.get("defaultedgetype") == "directed";
                self.graphs.push(Graph { directed, time, spells, ..Graph::default() });
            }
            ("attribute", _) => {
                let (id, title) = (element.get("id"), element.get("title"));
                let title = if id == "weight" || title.is_empty() { id } else { title };
                if !STRUCTURE.iter().any(|own| own.eq_ignore_ascii_case(title)) {
                    self.titles.insert((parent.get("class") == "edge", id.to_owned()), title.into());
                }
            }
            (tag @ ("node" | "edge"), _) => {
                let mut item = Item { spells: spells(element)?, ..Item::default() };
                ["id", "source", "target", "label", "weight"]
                    .into_iter()
                    .for_each(|key| item.set(key, element.get(key)));
                if !element.get("type").is_empty() {
                    item.set("directed", if element.get("type") == "directed" { "true" } else { "false" });
                }
                self.items.push((item, tag == "edge"));
            }
            ("spell" | "slice", Some((item, _))) => item.spells.extend(spells(element)?),
            ("attvalue", Some((item, is_edge))) => {
                let id = Some(element.get("for")).filter(|id| !id.is_empty()).unwrap_or(element.get("id"));
                let title = self
                    .titles
                    .get(&(*is_edge, id.to_owned()))
                    .cloned()
                    .or((id == "weight").then(|| id.into()));
                match (title, spells(element)?.pop()) {
                    (Some(title), Some(spell)) if *is_edge => {
                        item.timed.push((title, element.get("value").to_owned(), spell))
                    }
                    (Some(title), None) => item.set(title, element.get("value")),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, path: &[Element], _: &str) {
        let ([_, .., element], Some(graph)) = (path, self.graphs.last_mut()) else { return };
        match element.tag.as_str() {
            "node" => graph.nodes.extend(self.items.pop().map(|open| open.0)),
            "edge" => graph.edges.extend(self.items.pop().map(|open| open.0)),
            _ => {}
        }
    }
}

/// The times that an element's own attributes give it.
fn spells(element: &Element) -> Result<Vec<Spell<String>>> {
    let either = |closed: &str, open: &str| {
        Some(element.get(closed)).filter(|time| !time.is_empty()).unwrap_or(element.get(open))
    };
    let ending = if element.get("endopen").is_empty() { Ending::AsUsual } else { Ending::Excluded };
    let between = Spell { ending, ..Spell::between(either("start", "startopen"), either("end", "endopen")) };
    let own = [between, Spell::between(element.get("timestamp"), element.get("timestamp"))];
    let listed =
        [Spell::listed(element.get("timestamps"), true)?, Spell::listed(element.get("intervals"), false)?];
    let own = own.into_iter().filter(|spell| spell.start.or(spell.end).is_some());
    Ok(own.chain(listed.into_iter().flatten()).map(owned).collect())
}
