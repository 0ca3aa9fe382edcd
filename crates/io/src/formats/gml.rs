//! The Graph Modelling Language.

use super::graph::{Graph, Item};
use crate::error::{ReadError, Result, quoted};
use crate::limits;

/// Whether the text opens a graph within its first few pairs of key and value.
pub fn is_gml(head: &str) -> bool {
    let tokens: Vec<&str> = Tokens(head).take(20).collect();
    tokens.chunks_exact(2).any(|pair| pair[0].eq_ignore_ascii_case("graph") && pair[1] == "[")
}

pub fn parse(text: &str) -> Result<Vec<Graph>> {
    let mut tokens = Tokens(text);
    graphs(&mut tokens)
        .map_err(|error| error.at_line(text[..text.len() - tokens.0.len()].lines().count() as u64))
}

fn graphs(tokens: &mut Tokens) -> Result<Vec<Graph>> {
    let (mut graphs, mut graph, mut item) = (Vec::new(), Graph::default(), Item::default());
    let mut path: Vec<&str> = Vec::new();
    while let Some(key) = tokens.next() {
        let key =
            ["graph", "node", "edge"].into_iter().find(|own| own.eq_ignore_ascii_case(key)).unwrap_or(key);
        if key == "]" {
            match path[..] {
                [] => return Err(ReadError::damaged("a bracket closes nothing")),
                ["graph"] => graphs.push(std::mem::take(&mut graph)),
                ["graph", "node"] => graph.nodes.push(std::mem::take(&mut item)),
                ["graph", "edge"] => graph.edges.push(std::mem::take(&mut item)),
                _ => {}
            }
            path.pop();
            continue;
        }
        let value = tokens
            .next()
            .filter(|&value| value != "]" && key.starts_with(|c: char| c.is_alphabetic() || c == '_'));
        match (
            value.ok_or_else(|| ReadError::damaged(format!("{} is not a key with a value", quoted(key))))?,
            &path[..],
        ) {
            ("[", _) => path.push(key),
            (value, ["graph"]) if key.eq_ignore_ascii_case("directed") => graph.directed = value == "1",
            (value, ["graph", "node" | "edge"]) => {
                let text = value.trim_matches('"');
                item.set(key, &quick_xml::escape::unescape(text).unwrap_or(text.into()));
            }
            _ => {}
        }
        limits::NESTING.check(path.len())?;
    }
    if path.is_empty() { Ok(graphs) } else { Err(ReadError::damaged("a bracket is never closed")) }
}

/// Brackets, words and quoted texts, without comments.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut rest = self.0.trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once(['\n', '\r'])?.1.trim_start();
        }
        let length = match rest.bytes().next()? {
            b'[' | b']' => Some(1),
            b'"' => rest[1..].find('"').map(|inner| inner + 2),
            _ => rest.find(|c: char| c.is_whitespace() || c == '[' || c == ']'),
        };
        let token;
        (token, self.0) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    }
}
