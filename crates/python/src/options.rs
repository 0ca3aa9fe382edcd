//! Options in messages and in help.

use blockshift_frontend::Language;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

const PYTHON: Language = Language { equals: "=", yes: "True", from: "from_", out: "save()" };

/// The message with the options that it names as Python's keywords.
#[pyfunction]
pub fn with_keywords(message: &str) -> String {
    PYTHON.with_keywords(message)
}

/// The name and help of each of a function's options.
#[pyfunction]
pub fn describe_options(function: &str) -> Vec<(String, String)> {
    blockshift_frontend::describe_options(if function == "score_permutations" { "detect" } else { function })
}

/// Bad input, with options named as keywords.
pub fn refused(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(with_keywords(&error.to_string()))
}
