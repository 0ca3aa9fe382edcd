//! The page of `detect`, and the methods of the search.

use blockshift::changepoint::{Calibration, ChangePoint, Detection, Method, Resampling, Search, Window};
use blockshift::detect::Detected;
use blockshift::input::Summary;
use blockshift::network::Sampling;
use blockshift::{Detector, Outcome};

use super::lookup::Lookup;
use super::methods::{self, Methods};
use super::{Illustrated, Page, Section, opening, tables, timeline};
use crate::Report;
use crate::words::{counted, rounded};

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
        describe(&mut methods, &self.input, detection, options);
        Page::new("detect", self, opening(self), sections, &methods)
    }
}

pub fn describe<C>(methods: &mut Methods, input: &Summary, detection: &Detection<C>, options: &Detector) {
    methods.say(statistic(options));
    methods.smoothing(options.smoothing);
    methods.period(options.period);
    methods.adjustment(input);
    calibration(methods, input, &detection.calibration, options);
    methods.resamples(detection.resamples, &options.test);
    if !detection.change_points.is_empty() {
        let most = options.max_changes.map(|most| format!(", up to {}", counted(most, "change", "changes")));
        methods.say(format!(
            "Since it rejected, the search was repeated within segments of at least {}, which shared the \
             level by their lengths{}. The 95% intervals of abrupt changes come from the likelihood \
             ratio for the place of a step (Siegmund, 1988).",
            counted(options.min_segment.unwrap_or(1), "time point", "time points"),
            most.unwrap_or_default()
        ));
    }
}

fn statistic(options: &Detector) -> String {
    let test = match options.method {
        Method::Scan => {
            return format!(
                "Changes in {} were sought by scanning each snapshot's residuals from {}.",
                methods::kinds(&options.kinds),
                methods::pooled_model(options.k)
            );
        }
        Method::Et => "the eigen test (Liu, 2018), weighted by the sizes of the two sides,",
        Method::Lrt if options.degree_corrected => {
            "the likelihood ratio test (Liu, 2018) of a degree-corrected block model (Karrer and Newman, 2011)"
        }
        Method::Lrt => "the likelihood ratio test (Liu, 2018) of a block model",
        Method::Ncpd => {
            "a comparison of spectral clusters (Cribben and Yu, 2017), weighted by the sizes of the two sides,"
        }
    };
    let sentence = format!("Changes were sought by {test}{}", methods::with_communities(options.k));
    format!("{}.", sentence.trim_end_matches(','))
}

fn calibration(methods: &mut Methods, input: &Summary, calibration: &Calibration, options: &Detector) {
    let Calibration { scheme, cell_width, block_length, dependence, .. } = calibration;
    let compared = match (options.window, options.search) {
        (Some(Window::Width(width)), _) => format!("moving windows of {width} snapshots on each side"),
        (Some(Window::Auto), _) => "moving windows of several widths".to_owned(),
        (None, Search::Seeded) => "splits of overlapping intervals of every length".to_owned(),
        (None, Search::Bisection) if options.method == Method::Scan => "splits and short episodes".to_owned(),
        (None, Search::Bisection) => "splits".to_owned(),
    };
    let units = match input.sampling {
        Sampling::Snapshots => "snapshots",
        Sampling::Recording => "short stretches of the recording",
        Sampling::Replicates => "batches of samples",
        Sampling::Cohort => "scans (keeping to any subjects and strata)",
    };
    let pooled = if *cell_width > 1 { format!(", pooled {cell_width} at a time") } else { String::new() };
    let scheme = match scheme {
        Resampling::Permutation => format!("permuting {units}{pooled}"),
        Resampling::Blocks => format!("permuting {units}{pooled}, in blocks of {block_length}"),
        Resampling::Bootstrap => format!(
            "a stationary bootstrap (Politis and Romano, 1994) of {units}{pooled}, with a mean block length \
             of {block_length}"
        ),
    };
    methods.say(format!(
        "To control the chance of any false alarm, the largest score over all {compared} was calibrated \
         (Westfall and Young, 1993) by {scheme}."
    ));
    if *cell_width > 2
        && options.method == Method::Scan
        && options.window.is_none()
        && !matches!(input.sampling, Sampling::Replicates | Sampling::Cohort)
    {
        methods.say("Where permutations allowed, a fifth of the level went to finer tests of the most unusual windows.");
    }
    match dependence.values().copied().fold(0.0, f64::max) {
        0.0 if input.sampling == Sampling::Snapshots => {
            methods.say("No dependence between neighbouring snapshots was detected.");
        }
        0.0 => {}
        most => methods.say(format!(
            "Dependence in time was estimated from the data and allowed for (lag-1 correlation up to {}).",
            rounded(most)
        )),
    }
}
