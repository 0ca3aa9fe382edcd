//! One JSON object of options, shared out among the structs that define them.

use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// How alike, by Jaro's measure, an option must be to an unknown name to be suggested for it.
const SIMILAR: f64 = 0.8;
/// A refused value is shown up to this many characters.
const SHOWN: usize = 60;

/// The options cannot be understood.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeywordError {
    /// The text is no JSON object.
    #[error("the options are not a JSON object: {0}\nhint: write them as {{\"level\": 0.01}}")]
    Json(String),
    /// No job has this name.
    #[error(
        "there is no job called {0:?}\nhint: choose analyze, detect, outliers, trend, communities, compare or inspect"
    )]
    Job(String),
    /// The job has no such option.
    #[error("there is no option {name:?} here\nhint: {}", match similar {
        Some(similar) => format!("did you mean `{similar}`?"),
        None => "the help lists the options".to_owned(),
    })]
    Unknown {
        /// As given.
        name: String,
        /// The option that it is most like.
        similar: Option<String>,
    },
    /// An option cannot take its value.
    #[error("invalid value {value} for `{name}`: {reason}")]
    Value {
        /// The option.
        name: String,
        /// The start of the value, as JSON.
        value: String,
        /// What was expected.
        reason: String,
    },
}

/// Options by the names that they have in a result's `settings`, such as `min_segment`.
///
/// A value is written as it is there, or as the command takes it: `"ties,activity"` for a list, and `5` or `"5"` for
/// a number or a time. An object stands for pairs, as in `{"source": "from"}` for `columns`. Null leaves the default.
#[derive(Debug, Clone)]
pub struct Keywords {
    given: Map<String, Value>,
    known: Vec<String>,
}

impl FromStr for Keywords {
    type Err = KeywordError;

    fn from_str(json: &str) -> Result<Self, KeywordError> {
        let given = serde_json::from_str(json).map_err(|error| KeywordError::Json(error.to_string()))?;
        Ok(Self { given, known: Vec::new() })
    }
}

impl Keywords {
    /// Takes out the options that one struct defines.
    pub fn take<O: Default + Serialize + DeserializeOwned>(&mut self) -> Result<O, KeywordError> {
        let unreadable = |error: serde_json::Error| KeywordError::Json(error.to_string());
        let defaults =
            serde_json::to_value(O::default()).and_then(serde_json::from_value).map_err(unreadable)?;
        let own = self.take_like(defaults, &|options| serde_json::from_value::<O>(options).map(drop))?;
        serde_json::from_value(own).map_err(unreadable)
    }

    /// Each option is checked alone, since serde does not say which field of a flattened struct was at fault.
    fn take_like(
        &mut self,
        defaults: Map<String, Value>,
        check: &dyn Fn(Value) -> serde_json::Result<()>,
    ) -> Result<Value, KeywordError> {
        let mut own = Map::new();
        for (name, default) in defaults {
            if let Some(value) = self.given.shift_remove(&name).filter(|value| !value.is_null()) {
                let check = |reading: &Value| check(Value::from_iter([(name.clone(), reading.clone())]));
                let (plain, others) = readings(&name, &value, default.is_array());
                let reading = match check(&plain) {
                    Ok(()) => plain,
                    Err(fault) => (others.into_iter().find(|reading| check(reading).is_ok()))
                        .ok_or_else(|| refusal(&name, &value, &fault))?,
                };
                own.insert(name.clone(), reading);
            }
            self.known.push(name);
        }
        Ok(Value::Object(own))
    }

    /// Refuses any option that is left.
    pub fn finish(self) -> Result<(), KeywordError> {
        let Some((name, _)) = self.given.into_iter().next() else { return Ok(()) };
        let likeness = self.known.into_iter().map(|known| (strsim::jaro(&name, &known), known));
        let similar = likeness.filter(|like| like.0 > SIMILAR).max_by(|a, b| a.0.total_cmp(&b.0));
        Err(KeywordError::Unknown { name, similar: similar.map(|like| like.1) })
    }
}

/// The plain reading of a value, and the others that it allows.
fn readings(name: &str, value: &Value, is_list: bool) -> (Value, [Value; 3]) {
    let pairs = |pairs: &Map<String, Value>, mark: char| {
        let spelled = pairs.iter().map(|(key, entry)| format!("{key}{mark}{}", text(entry)));
        Value::from(Vec::from_iter(spelled).join(","))
    };
    let value = match value {
        Value::Object(entries) => pairs(entries, if name == "columns" { '=' } else { ':' }),
        _ => value.clone(),
    };
    let list = match &value {
        Value::Array(_) => value.clone(),
        Value::String(text) => text.split_terminator(',').collect(),
        _ => Value::Array(vec![value.clone()]),
    };
    let plain = if is_list { list.clone() } else { value };
    let number = |item: &Value| text(item).trim().parse().map_or_else(|_| item.clone(), Value::Number);
    let as_text = |item: &Value| if item.is_number() { text(item).into() } else { item.clone() };
    let others = [each(&plain, &as_text), each(&plain, &number), each(&list, &number)];
    (plain, others)
}

fn each(value: &Value, change: &dyn Fn(&Value) -> Value) -> Value {
    value.as_array().map_or_else(|| change(value), |items| items.iter().map(change).collect())
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Serde's complaint, without the names of Rust's types.
fn refusal(name: &str, value: &Value, fault: &serde_json::Error) -> KeywordError {
    let fault = fault.to_string();
    let reason = match fault.rsplit_once(", expected ").map(|(_, expected)| expected) {
        Some("f32" | "f64") => "expected a number".to_owned(),
        Some("u16" | "u32" | "u64" | "usize") => {
            "expected a whole number that is neither negative nor huge".to_owned()
        }
        Some("a boolean") => "expected true or false".to_owned(),
        Some(expected) => format!("expected {}", expected.replace('`', "\"")),
        None if fault.contains("untagged enum") => "it takes nothing of this kind".to_owned(),
        None => fault,
    };
    let mut value = value.to_string();
    if let Some((end, _)) = value.char_indices().nth(SHOWN) {
        value.replace_range(end.., "…");
    }
    KeywordError::Value { name: name.to_owned(), value, reason }
}
