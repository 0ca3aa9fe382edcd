//! The methods of the search for change points.

use blockshift::changepoint::{Calibration, Detection, Method, Resampling, Search, Window};
use blockshift::diagnostics::outliers::{LEAST_SNAPSHOTS, Outlier};
use blockshift::input::Summary;
use blockshift::network::{Sampling, Weights};
use blockshift::overview::Overview;
use blockshift::{Detector, Outcome, Series};

use super::{COMBINATION, Methods, kinds, outlier_rule, pooled_model, with_communities};
use crate::words::{counted, rounded};

impl Methods {
    /// What was left out before the search.
    pub fn screening<F>(
        &mut self,
        outcome: &Outcome<Detector, F>,
        outliers: &[Outlier],
        overview: &Overview,
    ) {
        if !overview.partial_bins.is_empty() {
            self.say("A first or last bin that the data only partly cover was left out.");
        }
        let is_screened =
            outcome.input.sampling != Sampling::Replicates && !outcome.settings.options.as_published;
        if is_screened && outcome.input.units >= LEAST_SNAPSHOTS {
            let count = if outliers.is_empty() {
                "none was".to_owned()
            } else {
                counted(outliers.len(), "was", "were")
            };
            self.say(format!(
"Networks were first screened for being unlike their neighbours on both sides ({}), and {count} set aside.",
outlier_rule(outcome.settings.options.test.level)));
        }
    }

    pub fn search<C, F>(&mut self, outcome: &Outcome<Detector, F>, detection: &Detection<C>) {
        let (input, options, calibration) =
            (&outcome.input, &outcome.settings.options, &detection.calibration);
        let k = detection.curve_k.filter(|_| options.as_published).unwrap_or(detection.pooled_k);
        self.say(statistic(&outcome.series, options, k));
        if options.method == Method::Scan {
            self.tangent(&outcome.series, &options.kinds);
        }
        self.smoothing(options.smoothing);
        if options.as_published {
            return self.say(format!(
                "As published, the series was bisected at the best of {}, with at least {} on each side, for as long as that \
                 split was significant at level {}. Its p-value was the share of {} draws that beat it at that split alone, under {}. \
                 These p-values are too small, since they allow neither for the search nor for dependence in time. The intervals \
                 are not part of that procedure: they come from the likelihood ratio for the place of a step (Siegmund, 1987), \
                 and were widened to hold the split.",
                candidates(detection, options),
                counted(options.min_segment_in(&outcome.series), "time point", "time points"),
                options.test.level,
                detection.resamples,
                scheme(input, calibration),
            ));
        }
        self.period(options.period);
        self.adjustment(input);
        self.dependence(input, calibration, options);
        let (compared, scheme) = (candidates(detection, options), scheme(input, calibration));
        let is_combined = options.method == Method::Scan
            || options.window == Some(Window::Auto)
            || options.search == Search::Seeded;
        self.say(if is_combined {
            format!("Each statistic was maximised over {compared}, and the maxima were {COMBINATION}, under {scheme}.")
        } else if options.method != Method::Lrt && options.window.is_none() && detection.given.is_empty() {
            format!("The statistic was maximised over {compared} whose shorter sides are about as long, and the maxima were {COMBINATION}, under {scheme}.")
        } else {
            format!("The statistic was maximised over {compared}, and the maximum was calibrated (Westfall and Young, 1993) by {scheme}.")
        });
        if calibration.finer_tests > 0 {
            self.say("The most unusual window at each shorter scale was tested in finer bins, as part of the same combination.");
        }
        if detection.resamples < options.test.permutations && detection.p_value <= options.test.level {
            self.say(format!(
                "The test stopped after {} random arrangements, since a jump had settled its p-value. Its level was {}.",
                detection.resamples, options.test.level
            ));
        } else {
            self.resamples(detection.resamples, &options.test);
        }
        if calibration.jumps {
            self.say(
                "That level was shared, by a weighted Bonferroni correction, with a test for jumps. This compared the \
                 squared distance between the windows on the two sides of a time with its median over the series, on \
                 the scale of cube roots and with Student's t as an approximate reference.",
            );
        }
        if detection.given.len() > 1 {
            self.say("Each given time was tested between the ones beside it, with Bonferroni's correction.");
        } else if detection.given.is_empty() && !detection.change_points.is_empty() {
            self.segmentation(options);
        }
    }

    fn dependence(&mut self, input: &Summary, calibration: &Calibration, options: &Detector) {
        match calibration.dependence.values().copied().fold(0.0, f64::max) {
            _ if options.test.independent => self.say("The networks were taken to be independent, so the test is exact."),
            0.0 if input.sampling == Sampling::Snapshots => self.say("No autocorrelation between snapshots was found."),
            0.0 => {}
            most => self.say(format!(
                "Autocorrelation in time (up to {} at lag 1) was estimated from the data and {}, so the test is approximate.",
                rounded(most),
                if calibration.scheme == Resampling::Permutation { "removed by prewhitening" } else { "allowed for" }
            )),
        }
        if calibration.trim > 0 {
            let apart = counted(calibration.trim, "bin", "bins");
            self.say(format!("The series has bursts, so products of networks up to {apart} apart were capped by those that span them."));
        }
    }

    fn segmentation(&mut self, options: &Detector) {
        let least = options
            .min_segment
            .map(|least| format!(" of at least {}", counted(least, "time point", "time points")));
        let most = options.max_changes.map(|most| format!(", up to {}", counted(most, "change", "changes")));
        self.say(format!(
            "Since a change was found, the series was split by binary segmentation into segments{}{}. Each was tested at \
             a part of the level in proportion to its length, which controls the family-wise error rate (Meinshausen, 2008).{} \
             Each change was placed, and called abrupt, gradual or unclear, by the likelihoods of steps and ramps amid \
             noise and drift. The 95% intervals of those that are not gradual come from the likelihood ratio for the \
             place of a step (Siegmund, 1987).",
            least.unwrap_or_default(),
            most.unwrap_or_default(),
            if options.method == Method::Scan { "" } else { " One that was too short to be significant left its part to its neighbour." }
        ));
    }
}

fn statistic(series: &Series, options: &Detector, pooled_k: usize) -> String {
    let test = match options.method {
        Method::Scan => {
            return format!(
                "Each network was reduced to the Pearson residuals of its {} from {}. Changes in {} were sought with two-sample \
                 U-statistics of these, summed over all nodes and over only those that stand out.",
                if series.weights() == Weights::Signed || !options.kinds.is_empty() {
                    "weights"
                } else {
                    "square-rooted weights"
                },
                pooled_model(series, Some(pooled_k)),
                kinds(&options.kinds),
            );
        }
        Method::Et if options.as_published => "the eigen test (Liu, 2018)",
        Method::Ncpd if options.as_published => "a comparison of spectral clusters (Cribben and Yu, 2017)",
        Method::Et => {
            "a form of the eigen test (Liu, 2018) that adds up the squared sines of all eigenvectors, weighted by their squared eigenvalues and by the sizes of the two sides,"
        }
        Method::Lrt if options.degree_corrected => {
            "the likelihood ratio test (Liu, 2018) of a degree-corrected block model (Karrer and Newman, 2011)"
        }
        Method::Lrt => "the likelihood ratio test (Liu, 2018) of a block model",
        Method::Ncpd => {
            "a comparison of spectral clusters (adapted from Cribben and Yu, 2017) that asks how much worse each side's scaled eigenvectors fit the other side's clusters than their own, weighted by the sizes of the two sides,"
        }
    };
    let sentence = format!("Changes were sought by {test}{}", with_communities(options.k.or(Some(pooled_k))));
    format!("{}.", sentence.trim_end_matches(','))
}

fn candidates<C>(detection: &Detection<C>, options: &Detector) -> String {
    match (options.window, options.search) {
        _ if !detection.given.is_empty() => "no splits but those that were fixed in advance".to_owned(),
        (Some(Window::Width(width)), _) => format!("moving windows of {width} snapshots on each side"),
        (Some(Window::Auto), _) => "moving windows of several widths".to_owned(),
        (None, Search::Seeded) => "the splits of overlapping intervals of every length".to_owned(),
        (None, Search::Bisection) if options.method == Method::Scan => {
            "all splits and short episodes".to_owned()
        }
        (None, Search::Bisection) => "all splits".to_owned(),
    }
}

fn scheme(input: &Summary, Calibration { scheme, cell_width, block_length, .. }: &Calibration) -> String {
    let units = match input.sampling {
        Sampling::Snapshots => "the snapshots",
        Sampling::Recording => "the stretches",
        Sampling::Replicates => "the batches (keeping to any subjects and strata)",
        Sampling::Cohort => "the scans (keeping to any subjects and strata)",
    };
    let pooled = if *cell_width > 1 { format!(", pooled in bins of {cell_width}") } else { String::new() };
    match scheme {
        Resampling::Permutation => format!("permutation of {units}{pooled}"),
        Resampling::Blocks => format!("permutation of {units}{pooled}, in blocks of {block_length}"),
        Resampling::Bootstrap => format!(
            "a stationary bootstrap (Politis and Romano, 1994) of {units}{pooled}, with a mean block length of {block_length}"
        ),
    }
}
