//! Data that the page carries, so that a reader who has only the page can save it.

use std::io::Write;

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderStringWriter;
use flate2::Compression;
use flate2::write::GzEncoder;
use maud::{Markup, html};

use crate::Table;
use crate::words::counted;

/// The tables together take no more of the page than this.
const MOST_BYTES: usize = 600_000;

/// Gzip, in base 64.
pub fn packed(bytes: &[u8]) -> String {
    let mut encoder = GzEncoder::new(EncoderStringWriter::new(&BASE64_STANDARD), Compression::new(4));
    // Writing to memory cannot fail.
    encoder
        .write_all(bytes)
        .and_then(|()| encoder.finish())
        .map(EncoderStringWriter::into_inner)
        .unwrap_or_default()
}

pub fn packed_csv(table: &Table) -> String {
    let mut bytes = Vec::new();
    table.write_csv(&mut bytes).map(|()| packed(&bytes)).unwrap_or_default()
}

/// The result's tables in full, as far as they fit. The shortest have the first claim.
pub fn listing(tables: &[Table]) -> Markup {
    let mut order: Vec<&Table> = tables.iter().filter(|table| !table.rows.is_empty()).collect();
    order.sort_by_key(|table| table.rows.len());
    let mut room = MOST_BYTES;
    let pack = |table: &Table| {
        let csv = (table.rows.len() < room).then(|| packed_csv(table)).filter(|csv| csv.len() <= room)?;
        room -= csv.len();
        Some(csv)
    };
    let files: Vec<Option<String>> = order.iter().copied().map(pack).collect();
    html! {
        dl.files {
            @for (table, csv) in order.iter().zip(files) {
                dt { (table.name) ".csv" }
                dd {
                    (counted(table.rows.len(), "row", "rows")) " of " (table.columns.join(", "))
                    @match csv {
                        Some(csv) => span.tools data-csv=(csv) data-name=(table.name) {},
                        None => ". It is too large for this page, and is only in the output folder.",
                    }
                }
            }
        }
    }
}
