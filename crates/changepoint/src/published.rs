//! The published statistics: the eigen test, the likelihood ratio test and NCPD.
