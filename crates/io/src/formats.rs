//! One module per format, and the choice between them.

mod binary;
mod edge_list;
mod npy;
mod roles;

use blockshift_resample::Run;

use crate::ReadOptions;
use crate::array::Names;
use crate::collector::Collector;
use crate::error::Result;
use crate::file::Stream;
use crate::table::Table;

/// What a reader is told beside the bytes.
pub struct Context<'a> {
    pub options: &'a ReadOptions,
    pub run: &'a Run,
    /// The time of a file that holds one network and does not say when.
    pub label: &'a str,
}

/// The networks of one file.
pub fn networks(stream: Stream, context: &Context) -> Result<Collector> {
    let mut into = Collector::default();
    if stream.head.starts_with(npy::MAGIC) {
        into.account.format = "NumPy array".to_owned();
        let array = npy::parse(&stream.into_bytes()?)?;
        let stack = array.stack(false, context.options, &mut into)?;
        let names = Names::default();
        stack.collect(&names.nodes(stack.nodes)?, &names.times(stack.length)?, &mut into)?;
    } else {
        let table = Table::new(stream.decoded()?, &mut into.account)?;
        edge_list::collect(table, context, &mut into)?;
    }
    Ok(into)
}
