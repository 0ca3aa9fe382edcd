//! The page of `detect`.

use blockshift::changepoint::ChangePoint;
use blockshift::detect::Detected;
use blockshift::{Detector, Outcome};

use super::lookup::Lookup;
use super::methods::Methods;
use super::{Illustrated, Page, Section, opening, tables, timeline};
use crate::Report;

impl Illustrated for Outcome<Detector, Detected> {
    fn page(&self) -> Page<'_> {
        let (Detected { detection, overview }, options) = (&self.findings, &self.settings.options);
        let points: Vec<&ChangePoint> = detection.change_points.iter().collect();
        let events = timeline::events(&points, &detection.times, |_| "changes".to_owned());
        let activity = timeline::activity(self, overview);
        let changes = (!points.is_empty()).then(|| tables::table("All changes", &self.tables()[0]));
        let mut lookup = Lookup::over_time(self);
        for point in &points {
            lookup.change(point.index, "changes".to_owned());
        }
        let sections = [
            Section::new("Timeline", [timeline::figure(self, activity, detection, events, "")]),
            Section::new("Changes", changes),
            lookup.section(),
            Section::new("Similarity", [timeline::distances(self, &overview.distances, &points)]),
        ];
        let mut methods = Methods::default();
        methods.search(&self.input, detection, options);
        Page::new("detect", self, opening(self), sections, &methods)
    }
}
