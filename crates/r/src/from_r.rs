//! R's plain values, as JSON and as the fields of a list.

use savvy::{IntegerSexp, ListSexp, RealSexp, Result, Sexp, StringSexp, TypedSexp, savvy_err};
use serde_json::Value;

/// A vector of one element is that element, and a list with names is an object.
pub fn json(value: Sexp) -> Result<Value> {
    let mut items: Vec<Value> = match value.into_typed() {
        TypedSexp::Null(_) => return Ok(Value::Null),
        TypedSexp::List(list) => {
            let items = list.values_iter().map(json).collect::<Result<Vec<_>>>()?;
            return Ok(match list.get_attrib("names")? {
                Some(_) => list.names_iter().zip(items).collect(),
                None => items.into(),
            });
        }
        TypedSexp::Logical(flags) => flags.iter().map(Value::from).collect(),
        TypedSexp::Integer(numbers) => numbers.iter().map(|&number| number.into()).collect(),
        TypedSexp::Real(numbers) => numbers.iter().map(|&own| number(own)).collect(),
        TypedSexp::String(texts) => texts.iter().map(Value::from).collect(),
        _ => return Err(savvy_err!("an option is no number, text, flag or list")),
    };
    Ok(if items.len() == 1 { items.remove(0) } else { items.into() })
}

/// R writes counts as doubles too. JSON has no infinity, and would make it null.
fn number(number: f64) -> Value {
    let text = number.to_string();
    text.parse().map_or_else(|_| text.into(), Value::Number)
}

/// A list that the package's own R code has made.
pub struct Fields<'a>(pub &'a ListSexp);

impl Fields<'_> {
    pub fn maybe(&self, name: &str) -> Option<Sexp> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub fn get<T: TryFrom<Sexp, Error = savvy::Error>>(&self, name: &str) -> Result<T> {
        self.maybe(name).ok_or_else(|| savvy_err!("the data lack their {name}"))?.try_into()
    }

    pub fn texts(&self, name: &str) -> Result<Option<Vec<String>>> {
        let texts = self.maybe(name).map(StringSexp::try_from).transpose()?;
        Ok(texts.map(|texts| texts.iter().map(str::to_owned).collect()))
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.get::<RealSexp>(name)?.to_vec())
    }

    /// Places, which R counts from 1. A missing one lies past every list.
    pub fn places(&self, name: &str) -> Result<Vec<u32>> {
        Ok(self.get::<IntegerSexp>(name)?.iter().map(|&place| place.wrapping_sub(1) as u32).collect())
    }

    /// Reads each item of a list of lists.
    pub fn each<T>(&self, name: &str, read: impl Fn(&Fields) -> Result<T>) -> Result<Vec<T>> {
        self.get::<ListSexp>(name)?.values_iter().map(|item| read(&Fields(&item.try_into()?))).collect()
    }
}
