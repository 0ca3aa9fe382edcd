//! Results as R's values: lists, vectors, matrices and data frames.
//!
//! A `Sexp` is not protected from R's collector, so each is put into its list before anything else is made.

use blockshift_report::Table;
use savvy::{
    NotAvailableValue, NullSexp, OwnedIntegerSexp, OwnedListSexp, OwnedLogicalSexp, OwnedRealSexp,
    OwnedStringSexp, Result, Sexp,
};
use serde_json::Value;

/// The fields that are data frames even when they have no rows.
const FRAMES: &str = "bisection blocks change_points confounds events flows given node_events nodes outliers pairs \
                      partial_bins regroupings shifts steps tests trials turning_points";
/// Those whose rows make a matrix.
const MATRICES: &str = "co_clustering permuted_curves permuted_scores rates values";
/// Those that map nodes or communities to numbers.
const MAPS: &str = "labels sizes stability";

/// The value of the field with this `name`.
pub fn value(name: &str, field: &Value) -> Result<Sexp> {
    let is = |names: &str| names.split(' ').any(|own| own == name);
    match field {
        Value::Null => Ok(NullSexp.into()),
        Value::Object(entries) if is(MAPS) => {
            let names = OwnedStringSexp::try_from_iter(entries.keys())?;
            vector_with(&Vec::from_iter(entries.values()), "names", Sexp(names.inner()))
        }
        Value::Object(fields) => {
            let mut list = OwnedListSexp::new(fields.len(), true)?;
            for (place, (name, field)) in fields.iter().enumerate() {
                list.set_value(place, value(name, field)?)?;
                list.set_name(place, name)?;
            }
            list.into()
        }
        Value::Array(items) if items.first().map_or(is(FRAMES), Value::is_object) => records(items),
        Value::Array(rows) if is(MATRICES) && rows.first().is_some_and(Value::is_array) => matrix(rows),
        Value::Array(items) => column("", &Vec::from_iter(items)),
        scalar => vector(&[scalar]),
    }
}

/// A data frame for each table, by its name.
pub fn tables(tables: &[Table]) -> Result<Sexp> {
    let mut list = OwnedListSexp::new(tables.len(), true)?;
    for (place, table) in tables.iter().enumerate() {
        let cells = |column: usize| table.rows.iter().map(|row| serde_json::to_value(&row[column])).collect();
        let columns: Vec<Vec<Value>> =
            (0..table.columns.len()).map(cells).collect::<serde_json::Result<_>>()?;
        let named =
            table.columns.iter().zip(&columns).map(|(name, cells)| (&name[..], cells.iter().collect()));
        list.set_value(place, frame(&Vec::from_iter(named), table.rows.len())?)?;
        list.set_name(place, table.name)?;
    }
    list.into()
}

fn records(records: &[Value]) -> Result<Sexp> {
    let mut names: Vec<&str> = Vec::new();
    for name in records.iter().filter_map(Value::as_object).flat_map(|fields| fields.keys()) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let columns = names.into_iter().map(|name| (name, records.iter().map(|record| &record[name]).collect()));
    frame(&Vec::from_iter(columns), records.len())
}

fn frame(columns: &[(&str, Vec<&Value>)], rows: usize) -> Result<Sexp> {
    let mut frame = OwnedListSexp::new(columns.len(), true)?;
    // So marked, a column of lists prints in short.
    let as_is = OwnedStringSexp::try_from_scalar("AsIs")?;
    for (place, (name, cells)) in columns.iter().enumerate() {
        frame.set_value(place, column(name, cells)?)?;
        if let Some(mut list) = frame.get_by_index(place).filter(Sexp::is_list) {
            list.set_attrib("class", Sexp(as_is.inner()))?;
        }
        frame.set_name(place, name)?;
    }
    let class = OwnedStringSexp::try_from_scalar("data.frame")?;
    frame.set_attrib("class", Sexp(class.inner()))?;
    // This is how R stores row names that only count the rows.
    let row_names = OwnedIntegerSexp::try_from_slice([i32::na(), -(rows as i32)])?;
    frame.set_attrib("row.names", Sexp(row_names.inner()))?;
    frame.into()
}

/// A vector, or a list if any cell has parts.
fn column(name: &str, cells: &[&Value]) -> Result<Sexp> {
    if !cells.iter().any(|cell| cell.is_array() || cell.is_object()) {
        return vector(cells);
    }
    let mut list = OwnedListSexp::new(cells.len(), false)?;
    cells.iter().enumerate().try_for_each(|(place, cell)| list.set_value(place, value(name, cell)?))?;
    list.into()
}

fn matrix(rows: &[Value]) -> Result<Sexp> {
    let width = rows.iter().filter_map(Value::as_array).map(Vec::len).max().unwrap_or(0);
    let cells = (0..width).flat_map(|column| rows.iter().map(move |row| &row[column]));
    let shape = OwnedIntegerSexp::try_from_slice([rows.len() as i32, width as i32])?;
    vector_with(&Vec::from_iter(cells), "dim", Sexp(shape.inner()))
}

/// The narrowest vector that holds the cells, with NA for null.
fn vector(cells: &[&Value]) -> Result<Sexp> {
    let all = |holds: fn(&Value) -> bool| cells.iter().all(|cell| cell.is_null() || holds(cell));
    let integer = |cell: &Value| cell.as_i64().and_then(|number| i32::try_from(number).ok());
    if all(Value::is_boolean) {
        let mut flags = OwnedLogicalSexp::new(cells.len())?;
        for (place, cell) in cells.iter().enumerate() {
            match cell.as_bool() {
                Some(flag) => flags.set_elt(place, flag)?,
                None => flags.set_na(place)?,
            }
        }
        flags.into()
    } else if cells.iter().all(|cell| cell.is_null() || integer(cell).is_some()) {
        OwnedIntegerSexp::try_from_iter(cells.iter().map(|cell| integer(cell).unwrap_or(i32::na())))?.into()
    } else if all(Value::is_number) {
        OwnedRealSexp::try_from_iter(cells.iter().map(|cell| cell.as_f64().unwrap_or(f64::na())))?.into()
    } else {
        let mut texts = OwnedStringSexp::new(cells.len())?;
        for (place, cell) in cells.iter().enumerate() {
            match cell {
                Value::Null => texts.set_na(place)?,
                Value::String(text) => texts.set_elt(place, text)?,
                other => texts.set_elt(place, &other.to_string())?,
            }
        }
        texts.into()
    }
}

/// The vector of the cells with an attribute, which must be protected.
fn vector_with(cells: &[&Value], name: &str, attribute: Sexp) -> Result<Sexp> {
    let mut holder = OwnedListSexp::new(1, false)?;
    let vector = vector(cells)?.0;
    holder.set_value(0, Sexp(vector))?;
    Sexp(vector).set_attrib(name, attribute).map(|()| Sexp(vector))
}
