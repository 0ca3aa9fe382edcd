//! Communities over time, in words and tables.
