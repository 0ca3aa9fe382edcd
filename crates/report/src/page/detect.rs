//! The page of `detect`.

use blockshift::changepoint::ChangePoint;
use blockshift::detect::Detected;
use blockshift::{Detector, Outcome};

use super::lookup::Lookup;
use super::methods::Methods;
use super::timeline::Mark;
use super::{Illustrated, Page, Section, opening, tables, timeline};
use crate::Report;

impl Illustrated for Outcome<Detector, Detected> {
    fn page<'a>(&'a self) -> Page<'a> {
        let Detected { detection, overview } = &self.findings;
        let points: Vec<&ChangePoint> = detection.change_points.iter().collect();
        let given: Vec<usize> = detection.given.iter().map(|time| time.index).collect();
        let figure = timeline::with_variation(self, overview, &given, |variation| {
            let indices: Vec<usize> = points.iter().map(|point| point.index).collect();
            let mark = |&point: &&'a ChangePoint| {
                let size = variation.turn_at(point.index, &indices).size;
                Mark { index: point.index, size, change: Some(point), target: "changes".to_owned() }
            };
            let mut marks: Vec<Mark> = points.iter().map(mark).collect();
            marks.sort_by(|a, b| b.size.total_cmp(&a.size));
            timeline::figure(self, timeline::activity(self, overview), detection, variation, &marks)
        });
        let changes = (!points.is_empty()).then(|| tables::table("All changes", &self.tables()[0]));
        let mut lookup = Lookup::over_time(self);
        lookup.partners_between(points.iter().map(|point| point.index));
        for point in &points {
            lookup.change(point.index, "changes".to_owned());
        }
        let sections = [
            Section::new("Timeline", [figure]),
            Section::new("Changes", changes),
            lookup.section(),
            Section::new("Similarity", [timeline::distances(self, &overview.distances, &points)]),
        ];
        let mut methods = Methods::default();
        methods.search(self, detection);
        Page::new("detect", self, opening(self), sections, &methods)
    }
}
