//! Events gathered into snapshots, by number or by calendar.
