//! The number of communities, from the data.
