//! What was read, in words and tables.
