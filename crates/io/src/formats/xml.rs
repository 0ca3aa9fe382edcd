//! Walking through an XML document.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::error::{ReadError, Result};
use crate::limits;

/// An element that has been opened.
pub struct Element {
    pub tag: String,
    attributes: Vec<(String, String)>,
}

impl Element {
    fn new(start: &BytesStart) -> Result<Self> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(ReadError::damaged)?;
            let value = unescape(&attribute.value).map_err(ReadError::damaged)?;
            attributes.push((attribute.key.as_ref().to_owned(), value.into_owned()));
        }
        Ok(Self { tag: start.local_name().as_ref().to_owned(), attributes })
    }

    /// An attribute's value; empty if it is absent.
    pub fn get(&self, name: &str) -> &str {
        self.attributes.iter().find(|own| own.0 == name).map_or("", |own| &own.1)
    }
}

/// What is made of a document's elements. Each call is given the elements that are open, the innermost last.
pub trait Handler {
    fn open(&mut self, path: &[Element]) -> Result<()>;
    fn close(&mut self, path: &[Element], text: &str);
}

pub fn walk(text: &str, handler: &mut impl Handler) -> Result<()> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    elements(&mut reader, handler).map_err(|error| {
        let before = text.bytes().take(reader.buffer_position() as usize);
        error.at_line(1 + before.filter(|&byte| byte == b'\n').count() as u64)
    })
}

fn elements(reader: &mut Reader<&[u8]>, handler: &mut impl Handler) -> Result<()> {
    let (mut path, mut text) = (Vec::new(), String::new());
    loop {
        match reader.read_event().map_err(ReadError::damaged)? {
            Event::Start(start) => {
                path.push(Element::new(&start)?);
                limits::NESTING.check(path.len())?;
                handler.open(&path)?;
                text.clear();
            }
            Event::End(_) => {
                handler.close(&path, &text);
                path.pop();
                text.clear();
            }
            Event::Text(more) => text.push_str(&more.into_inner()),
            Event::CData(more) => text.push_str(&more.into_inner()),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.into_inner());
                text.push_str(&unescape(&reference).unwrap_or(reference.as_str().into()));
            }
            Event::Eof if path.is_empty() => return Ok(()),
            Event::Eof => return Err(ReadError::damaged("an element is never closed")),
            _ => {}
        }
    }
}
