//! The page of `detect`.

use blockshift::changepoint::ChangePoint;
use blockshift::detect::Detected;
use blockshift::{Detector, Outcome};

use super::lookup::Lookup;
use super::methods::Methods;
use super::parts::Part;
use super::timeline::{Mark, Timeline};
use super::{Illustrated, Page, Section, curves, opening, tables};
use crate::Report;

impl Illustrated for Outcome<Detector, Detected> {
    fn page(&self) -> Page<'_> {
        let Detected { detection, overview, outliers, .. } = &self.findings;
        let points: Vec<&ChangePoint> = detection.change_points.iter().collect();
        let marks = overview.peaks.iter().map(|peak| {
            let change = points.iter().find(|point| point.index == peak.index).copied();
            Mark {
                index: peak.index,
                size: peak.size,
                change,
                sides: Vec::new(),
                target: "timeline".to_owned(),
            }
        });
        let outliers = outliers.iter().map(|outlier| (outlier, None)).collect();
        let timeline = Timeline { outcome: self, detection, overview, marks: marks.collect(), outliers };
        let changes = (!points.is_empty()).then(|| tables::table("All changes", &self.tables()[0]));
        let mut lookup = Lookup::over_time(self);
        lookup.partners_between(points.iter().map(|point| point.index));
        for point in &points {
            lookup.change(point.index, "timeline".to_owned());
        }
        let steps =
            curves::bisection(self, detection, &Vec::from_iter(points.iter().map(|point| point.index)));
        let sections = [
            Section::new("Timeline", [timeline.figure().into()].into_iter().chain(changes.map(Part::from))),
            Section::new("Evidence", timeline.evidence().into_iter().chain(steps)),
            lookup.section(),
        ];
        let mut methods = Methods::default();
        methods.screening(self, &self.findings.outliers, overview);
        methods.search(self, detection);
        Page::new("detect", self, opening(self), sections, &methods)
    }
}
