//! Series whose truth is known.
