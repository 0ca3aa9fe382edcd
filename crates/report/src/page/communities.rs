//! The page of `communities`.

use std::collections::BTreeMap;

use blockshift::Outcome;
use blockshift::communities::{Borrowing, Findings, Method, Options, Partition};
use blockshift::network::Weights;
use blockshift::pisces::Smoothing;
use maud::{Markup, html};

use super::clock;
use super::lookup::{Lookup, Stretch, caption_of};
use super::methods::Methods;
use super::parts::{self, Figure, Part};
use super::{Illustrated, Page, Section, mfm, tables, timeline};
use crate::communities::{events, leaders, left_out, summary};
use crate::figure::{Axis, Chart, Colours, Point, Sankey, Stage, Style, Trace, colour};
use crate::words::{counted, rounded, shortened};

const MOST_COMMUNITIES_LISTED: usize = 40;

impl Illustrated for Outcome<Options, Findings> {
    fn page(&self) -> Page<'_> {
        let found = &self.findings;
        let mut findings = summary(found);
        let stages = found
            .partitions
            .iter()
            .map(|one| Stage { label: one.time.clone(), communities: one.labels.ids() });
        let plot = Sankey {
            title: clock::title(self),
            captions: found
                .communities
                .iter()
                .map(|one| (one.id, caption_of(&one.leaders, one.size)))
                .collect(),
            ..Sankey::new(self.series.nodes().labels(), stages.collect())
        };
        let (lookup, colours, mut sections) =
            (lookup(self, &plot.colours), &plot.colours.clone(), Vec::new());
        let cast = Part::from(tables::table("The communities and their best-known members", &leaders(found)));
        if let [only] = &found.partitions[..] {
            findings.extend(only.posterior.iter().map(|fit| format!("\n{}", crate::mfm::text(fit))));
            let parts = [Part::from(sizes(only, colours)), cast, members(only.labels.iter(), colours).into()];
            sections.extend([Section::new("Communities", parts), lookup.section()]);
            sections.extend(
                only.posterior.iter().map(|fit| Section::new("Posterior", mfm::parts(only, fit, colours))),
            );
        } else {
            findings.extend(left_out(found).map(|line| format!("\n{line}")));
            let flows = flows(plot, &lookup, "Each column is one network.");
            let happenings = (!found.events.is_empty())
                .then(|| tables::table("Births, deaths, splits and merges", &events(found)));
            sections.extend([Section::new("Communities", [flows.into(), cast]), lookup.section()]);
            sections.push(Section::new(
                "Over time",
                [course(self).into()].into_iter().chain(happenings.map(Part::from)),
            ));
            sections.push(Section::new("Posterior", mfm::over_time(&found.partitions, &clock::title(self))));
        }
        sections.push(Section::new("Smoothing", found.smoothing.as_ref().and_then(trials)));
        let findings = findings.lines().map(str::to_owned).collect();
        Page::new("communities", self, findings, sections, &describe(self))
    }
}

fn lookup<'a>(outcome: &'a Outcome<Options, Findings>, colours: &Colours) -> Lookup<'a> {
    let (partitions, mut lookup) = (&outcome.findings.partitions, Lookup::over_time(outcome));
    let ends = partitions.iter().skip(1).map(|next| next.index).chain([outcome.input.snapshots]);
    let stretch = |(one, end): (&'a Partition, usize)| Stretch {
        label: shortened(&one.time, 36),
        ends: [one.index, end.max(one.index + 1)].map(timeline::before),
        communities: one.labels.ids(),
    };
    lookup.communities(partitions.iter().zip(ends).map(stretch).collect(), colours);
    if let [only] = &partitions[..] {
        for ((name, id), &chance) in only.labels.iter().zip(&only.stability.values) {
            lookup.remark(
                name,
                None,
                format!("It is in community {} with probability {chance:.2}", colours.name(id)),
            );
        }
        only.posterior.iter().for_each(|fit| lookup.companions(fit));
    }
    lookup
}

/// The Sankey plot, with captions from the `lookup` unless it has some. `columns` says what its columns are.
pub fn flows<'a>(plot: Sankey<'a>, lookup: &Lookup, columns: &str) -> Figure<'a> {
    let caption = format!(
        "{columns} A community keeps its number and colour throughout, and the legend names its most active \
         members. Flows that cross to another colour are nodes that moved. Click a flow to list its nodes."
    );
    let captions = if plot.captions.is_empty() { lookup.captions(&plot) } else { plot.captions.clone() };
    Figure::wide("flows", [Sankey { captions, ..plot }]).captioned("Who went where", caption)
}

/// The members of each community, from every node's name and community.
pub fn members<'a>(nodes: impl Iterator<Item = (&'a str, u32)>, colours: &Colours) -> Markup {
    let mut communities = BTreeMap::<u32, Vec<&str>>::new();
    nodes.for_each(|(name, id)| communities.entry(id).or_default().push(name));
    let hidden = communities.len().saturating_sub(MOST_COMMUNITIES_LISTED);
    let shown = communities.into_iter().take(MOST_COMMUNITIES_LISTED);
    html! {
        h3 { "Members" }
        @for (id, names) in shown { (parts::names(&parts::community(id, colours), names)) }
        @if hidden > 0 {
            p.note { "communities.csv has " (counted(hidden, "more community", "more communities")) "." }
        }
    }
}

fn sizes(partition: &Partition, colours: &Colours) -> Figure<'static> {
    let ids = partition.sizes.keys().map(u32::to_string);
    let chart =
        Chart::new(Axis::labelled("Community", ids), Axis::whole("Nodes").including(0.0)).height(140.0);
    let bars = partition
        .sizes
        .iter()
        .enumerate()
        .map(|(place, (&id, &size))| Point::from((place, size as f64)).colour(colours.of(id)));
    let chart = chart.trace(Trace::new("", Style::Bars, bars));
    Figure::small("sizes", [chart]).captioned("Sizes", "The number of nodes in each community.")
}

fn course(outcome: &Outcome<Options, Findings>) -> Figure<'static> {
    let found = &outcome.findings;
    let times = || clock::axis_of(outcome, found.partitions.iter().map(|partition| partition.index));
    let over_time = |name: &str, style: Style, value: &dyn Fn(usize, &Partition) -> Option<f64>| {
        let points =
            found.partitions.iter().enumerate().filter_map(|(step, one)| Some((step, value(step, one)?)));
        Trace::new(name, style, points)
    };
    let chart = |title: &str, y: Axis| Chart::new(times(), y.including(0.0)).title(title).height(100.0);
    let mut moved = vec![0.0; found.partitions.len()];
    for flow in found.flows.iter().filter(|flow| flow.from.zip(flow.to).is_some_and(|(from, to)| from != to))
    {
        moved[flow.step] += flow.nodes as f64;
    }
    let present = |_, one: &Partition| Some(one.sizes.values().sum::<usize>() as f64);
    let mut charts = vec![
        chart("Communities", Axis::whole("Communities"))
            .trace(over_time("", Style::Joined, &|_, one| Some(one.k as f64))),
        chart("Nodes", Axis::whole("Nodes")).trace(over_time("Present", Style::Area, &present)).trace(
            over_time("Moved", Style::Line, &|step, _| (step > 0).then(|| moved[step]))
                .colour(colour::VERMILION),
        ),
    ];
    charts.extend(found.truth.map(|_| {
        chart("Agreement with the known labels", Axis::linear("ARI").including(1.0)).trace(over_time(
            "",
            Style::Joined,
            &|_, one| Some(one.truth?.ari),
        ))
    }));
    let caption = "A node has moved if it is in another community than in the network before. Some moves are \
                   noise; blockshift analyze tests them.";
    Figure::wide("course", charts.into_iter().map(Chart::zooming))
        .captioned("The course of the series", caption)
}

fn trials(smoothed: &Borrowing) -> Option<Figure<'static>> {
    let trials = || smoothed.trials.iter().rev().enumerate();
    let alphas = Axis::labelled("Smoothing strength α", trials().map(|(_, trial)| rounded(trial.alpha)));
    let chosen = trials()
        .filter(|(_, trial)| Some(trial.alpha) == smoothed.alpha)
        .map(|(place, trial)| (place, trial.score));
    let chart = Chart::new(alphas, Axis::linear("Fit to held-out data"))
        .trace(Trace::new("Tried", Style::Joined, trials().map(|(place, trial)| (place, trial.score))))
        .trace(Trace::new("Chosen", Style::Rings, chosen).colour(colour::VERMILION));
    let caption = "How well the smoothed eigenvectors capture data that were hidden from them. Higher is \
                   better, and a weaker α wins if it is nearly as good.";
    (!smoothed.trials.is_empty())
        .then(|| Figure::small("smoothing", [chart]).captioned("The choice of α", caption))
}

fn describe(outcome: &Outcome<Options, Findings>) -> Methods {
    let (found, options, mut methods) = (&outcome.findings, &outcome.settings.options, Methods::default());
    if found.shared {
        methods.say("All the networks were pooled, and given one partition.");
    }
    if found.partitions.iter().any(|partition| partition.band.is_some()) {
        methods.say("Scans were pooled into bands of neighbouring ages or times, each with at least the square root of the number of subjects.");
    }
    if options.method == Method::Mfm {
        mfm::describe(&mut methods, &found.partitions, &options.mfm);
    } else if options.method == Method::Dynamic {
        let chosen = "chosen by description length, starting from a Bethe Hessian count (Saade et al., 2014) and \
                      from greedy modularity (Blondel et al., 2008)";
        methods.say(format!(
            "Communities were found with a degree-corrected stochastic block model (Karrer and Newman, 2011){}, \
             with their number {}.",
            if found.partitions.len() > 1 { " in which each node's block follows a Markov chain (Matias and Miele, 2017)" } else { "" },
            options.pisces.k.map_or(chosen.to_owned(), |k| format!("set to {k}"))
        ));
    } else {
        let chosen =
            "chosen from the data, starting from a Bethe Hessian count (Saade et al., 2014)".to_owned();
        methods.say(format!(
            "Communities were found by k-means on the leading eigenvectors of {} network's regularised, \
             degree-normalised adjacency matrix, with their number {}.",
            if found.shared { "the pooled" } else { "each" },
            options.pisces.k.map_or(chosen, |k| format!("set to {k}"))
        ));
    }
    if let Some(Borrowing { alpha: Some(alpha), trials, .. }) = &found.smoothing {
        methods.smoothing(Smoothing { smoothing: Some(*alpha), ..options.pisces.smoothing });
        match (trials.is_empty(), *alpha > 0.0) {
            (true, _) => {}
            (false, true) => methods.say("The value of α was chosen on held-out data."),
            (false, false) => methods.say(
                "Smoothing over time (Liu et al., 2018) did no better on held-out data, and was not used.",
            ),
        }
    }
    let was_chosen =
        options.pisces.smoothing.smoothing.is_none() && options.pisces.smoothing.smoothing_window != Some(1);
    let is_signed = outcome.series.weights() == Weights::Signed;
    if options.method == Method::Pisces && is_signed && was_chosen && found.partitions.len() > 1 {
        methods.say("A partition was kept from one time to the next unless a change shortened the description length.");
    }
    methods.say(match options.method {
        Method::Mfm => "A node's stability is the share of the posterior draws that put it in its community.",
        Method::Auto | Method::Dynamic => "A node's stability is the posterior probability of its community, given those of the other nodes.",
        Method::Pisces | Method::Spectral => {
            "A node's stability is the posterior probability of its community under a Gaussian block model, given those of the other nodes."
        }
    });
    if found.partitions.len() > 1 {
        methods.say(
            "Communities were matched from each time to the next by the members that they share. A birth, death, split \
             or merge was reported only if the separation of its communities changed by more than sampling and the \
             series' own variation would give. Its stability is the share of the pairs of networks, one from each side, \
             that differ in its direction.",
        );
    }
    methods
}
