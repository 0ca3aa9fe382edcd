//! The search for a node, and the data from which the page's script draws its story.

use std::collections::{BTreeMap, HashMap};

use blockshift::mfm::Fit;
use blockshift::network::Weights;
use blockshift::strength::{Partners, partners, strengths};
use blockshift::{Outcome, Series};
use maud::html;
use serde::Serialize;
use serde_json::json;

use super::clock;
use super::files::packed;
use super::{Section, timeline};
use crate::figure::{Axis, Colours, Sankey};
use crate::words::{counted, printable, shortened};

const MOST_BYTES: usize = 2_000_000;
/// The nodes share about this many values of activity, and as many of community.
const VALUES: usize = 300_000;
const FEWEST_COLUMNS: usize = 8;
const MOST_COLUMNS: usize = 240;
/// About the length of the axis that the script draws, in pixels.
const CHART: f64 = 860.0;
const LONGEST_NAME: usize = 80;
const NAMES_IN_CAPTION: usize = 2;
/// All lists together have about so many partners, and each at least a few.
const PARTNERS: usize = 120_000;
const FEWEST_PARTNERS: usize = 5;
/// Partners are listed if there are at most so many lists of them, and so many pairs to go through.
const MOST_LISTS: usize = 30_000;
const MOST_PAIRS: u64 = 20_000_000;

/// Every node's activity, by time or by group, and what else the page knows of it.
pub struct Lookup<'a> {
    series: &'a Series,
    axis: Axis,
    /// Each column's label, and its place on the axis.
    columns: Vec<(String, f64)>,
    is_over_time: bool,
    /// By column, then node.
    activity: Vec<Vec<f32>>,
    /// The nodes, the most active first.
    ranking: Vec<usize>,
    stages: Vec<Stretch<'a>>,
    colours: Colours,
    /// The label of each stretch between turns, and every node's partners in it.
    partners: Vec<(String, Vec<Partners>)>,
    /// What their numbers are.
    partners_title: &'static str,
    /// The label and the id on the page of each change, and its place on the axis.
    changes: Vec<(String, String, f64)>,
    /// By a node's label or name: the place of a change, if there is one, and what the node did.
    remarks: HashMap<&'a str, Vec<(Option<usize>, String)>>,
}

/// The communities over part of the axis.
pub struct Stretch<'a> {
    pub label: String,
    pub ends: [f64; 2],
    pub communities: &'a [Option<u32>],
}

/// A node's label, name, activity, communities, remarks and partners.
#[derive(Serialize)]
struct Record<'a>(
    String,
    Option<String>,
    Vec<f32>,
    Vec<Option<u32>>,
    &'a [(Option<usize>, String)],
    Vec<(usize, Vec<(usize, f32)>)>,
);

impl<'a> Lookup<'a> {
    /// A long series is pooled into runs of times.
    pub fn over_time<O, F>(outcome: &'a Outcome<O, F>) -> Self {
        let layout = outcome.series.layout();
        let times = layout.ties();
        let runs = times.chunks(times.len().div_ceil(most_columns(&outcome.series)).max(1));
        let sets: Vec<Vec<usize>> = runs.map(|run| run.iter().cloned().flatten().collect()).collect();
        let column = |units: &Vec<usize>| {
            let [first, last] = [units[0], units[units.len() - 1]].map(|unit| layout.time_of[unit] as usize);
            (timeline::span(layout, first, last), layout.time_of[units[units.len() / 2]] as f64)
        };
        Self::new(&outcome.series, clock::axis(outcome), sets.iter().map(column).collect(), &sets, true)
    }

    pub fn by_group(series: &'a Series, groups: &[String], units: &[Vec<usize>]) -> Self {
        let columns = groups.iter().enumerate().map(|(place, name)| (shortened(name, 40), place as f64));
        Self::new(series, Axis::labelled("Group", groups), columns.collect(), units, false)
    }

    fn new(
        series: &'a Series,
        axis: Axis,
        columns: Vec<(String, f64)>,
        sets: &[Vec<usize>],
        is_over_time: bool,
    ) -> Self {
        let activity = strengths(series, sets);
        let total = |node: usize| activity.iter().map(|column| column[node].abs()).sum::<f32>();
        let totals: Vec<f32> = (0..series.node_count()).map(total).collect();
        let mut ranking: Vec<usize> = (0..totals.len()).collect();
        ranking.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let (stages, colours, partners, changes, remarks) = Default::default();
        Self {
            series,
            axis,
            columns,
            is_over_time,
            activity,
            ranking,
            stages,
            colours,
            partners,
            partners_title: "Its strongest partners, with their mean weight",
            changes,
            remarks,
        }
    }

    /// Of very many stretches, evenly spaced ones are kept.
    pub fn communities(&mut self, stages: Vec<Stretch<'a>>, colours: &Colours) {
        let every = stages.len().div_ceil(most_columns(self.series).max(24)).max(1);
        (self.stages, self.colours) = (stages.into_iter().step_by(every).collect(), colours.clone());
    }

    /// Finds every node's strongest partners in the stretches that these time indices part.
    pub fn partners_between(&mut self, cuts: impl IntoIterator<Item = usize>) {
        let (series, layout, nodes) = (self.series, self.series.layout(), self.series.node_count());
        let mut bounds: Vec<usize> = cuts.into_iter().chain([0, layout.times.len()]).collect();
        bounds.sort_unstable();
        let lists = nodes * (bounds.len() - 1);
        let pairs = if series.is_low_rank() { (lists * nodes) as u64 } else { series.edge_count() };
        if lists > MOST_LISTS || pairs > MOST_PAIRS {
            return;
        }
        let rank = places(&self.ranking, nodes).into_iter().flatten().collect::<Vec<_>>();
        let stretch = |ends: &[usize]| {
            let [first, last] =
                [0, 1].map(|end| layout.time_of.partition_point(|&time| (time as usize) < ends[end]));
            let own = || {
                partners(series, &Vec::from_iter(first..last), (PARTNERS / lists).max(FEWEST_PARTNERS), &rank)
            };
            (first < last).then(|| (timeline::span(layout, ends[0], ends[1] - 1), own()))
        };
        self.partners = bounds.windows(2).filter_map(stretch).collect();
    }

    /// Lists the nodes that a Bayesian fit puts with each node, in place of its partners.
    pub fn companions(&mut self, fit: &Fit) {
        let mut all = vec![Partners::default(); self.series.node_count()];
        for (&node, chances) in fit.nodes.iter().zip(fit.co_clustering.iter().flatten()) {
            let others =
                fit.nodes.iter().zip(chances).filter(|&(&other, &chance)| other != node && chance > 0.0);
            let mut strongest = Vec::from_iter(others.map(|(&other, &chance)| (other as usize, chance)));
            strongest.sort_by(|a, b| b.1.total_cmp(&a.1));
            let count = strongest.len();
            strongest.truncate(PARTNERS / all.len());
            all[node as usize] = Partners { strongest, count };
        }
        self.partners = Vec::from_iter(fit.co_clustering.is_some().then(|| (String::new(), all)));
        self.partners_title = "The probability that it shares a community with each node";
    }

    /// Marks a change, and gives the number by which remarks refer to it.
    pub fn change(&mut self, index: usize, target: String) -> usize {
        let time = shortened(&self.series.layout().times[index].label, 60);
        self.changes.push((time, target, timeline::before(index)));
        self.changes.len() - 1
    }

    pub fn remark(&mut self, node: &'a str, change: Option<usize>, text: String) {
        self.remarks.entry(node).or_default().push((change, printable(&text)));
    }

    /// Names each community of a plot for its most active members, at the stage where it is largest.
    pub fn captions(&self, plot: &Sankey) -> BTreeMap<u32, String> {
        let mut largest = BTreeMap::<u32, Vec<usize>>::new();
        for stage in plot.stages.iter().step_by(plot.stages.len().div_ceil(MOST_COLUMNS).max(1)) {
            let mut members = BTreeMap::<u32, Vec<usize>>::new();
            let present = self.ranking.iter().filter_map(|&node| Some((node, stage.communities[node]?)));
            present.for_each(|(node, id)| members.entry(id).or_default().push(node));
            members.retain(|id, nodes| largest.get(id).is_none_or(|known| known.len() < nodes.len()));
            largest.extend(members);
        }
        let labels = self.series.nodes().labels();
        let caption = |nodes: &[usize]| caption_of(nodes.iter().map(|&node| &labels[node]), nodes.len());
        largest.iter().map(|(&id, nodes)| (id, caption(nodes))).collect()
    }

    fn remarks_on(&self, node: usize) -> &[(Option<usize>, String)] {
        let nodes = self.series.nodes();
        let find = |names: &[String]| self.remarks.get(names[node].as_str());
        find(nodes.labels()).or_else(|| find(nodes.names())).map_or(&[], Vec::as_slice)
    }

    fn record(&self, node: usize, places: &[Option<usize>]) -> Record<'_> {
        let (name, label) = (&self.series.nodes().names()[node], &self.series.nodes().labels()[node]);
        let three_digits = |value: f32| format!("{value:.2e}").parse().unwrap_or(value);
        let on_page = |&(partner, weight): &(usize, f32)| Some((places[partner]?, three_digits(weight)));
        Record(
            shortened(label, LONGEST_NAME),
            (name != label).then(|| shortened(name, LONGEST_NAME)),
            self.activity.iter().map(|column| three_digits(column[node])).collect(),
            self.stages.iter().map(|stage| stage.communities[node]).collect(),
            self.remarks_on(node),
            (self.partners.iter())
                .map(|(_, all)| (all[node].count, all[node].strongest.iter().filter_map(on_page).collect()))
                .collect(),
        )
    }

    fn data(&self, nodes: &[usize]) -> String {
        let scale = self.axis.along(CHART);
        let share = |pixel: f64| (1e4 * pixel / CHART).round() / 1e4;
        let at = |place: f64| share(scale.at(place));
        let ids = self.stages.iter().flat_map(|stage| stage.communities.iter().flatten());
        let colours: BTreeMap<u32, _> =
            ids.map(|&id| (id, [self.colours.of(id), self.colours.ink_on(id)])).collect();
        let frame = json!({
            "quantity": match self.series.weights() {
                Weights::Binary => "Edges",
                Weights::Signed => "Mean weight",
                _ => "Total weight",
            },
            "axis": self.axis.name(),
            "ticks": Vec::from_iter(scale.ticks_across([0.0, CHART]).into_iter().map(|tick| (share(tick.at), tick.label))),
            "gaps": Vec::from_iter(scale.gaps().into_iter().map(|gap| gap.map(share))),
            "isOverTime": self.is_over_time,
            "isWhole": nodes.len() == self.ranking.len(),
            "columns": Vec::from_iter(self.columns.iter().map(|(label, place)| (label, at(*place)))),
            "stages": Vec::from_iter(self.stages.iter().map(|stage| (&stage.label, stage.ends.map(&at)))),
            "changes": Vec::from_iter(self.changes.iter().map(|(time, target, place)| (time, target, at(*place)))),
            "stretches": Vec::from_iter(self.partners.iter().map(|(label, _)| label)),
            "partnersTitle": self.partners_title,
            "colours": colours,
        });
        let places = places(nodes, self.ranking.len());
        let records: Vec<Record> = nodes.iter().map(|&node| self.record(node, &places)).collect();
        packed(&serde_json::to_vec(&(frame, records)).unwrap_or_default())
    }

    /// If not all nodes fit, those with remarks are kept, and then the most active.
    pub fn section(&self) -> Section<'static> {
        let mut wanted = self.ranking.clone();
        wanted.sort_by_key(|&node| self.remarks_on(node).is_empty());
        // No record packs into fewer bytes than this.
        let mut count = wanted.len().min(MOST_BYTES / 6);
        let data = loop {
            let mut is_kept = vec![false; wanted.len()];
            wanted[..count].iter().for_each(|&node| is_kept[node] = true);
            let data = self.data(&Vec::from_iter(self.ranking.iter().copied().filter(|&node| is_kept[node])));
            if data.len() <= MOST_BYTES || count == 0 {
                break data;
            }
            count = count * MOST_BYTES / data.len() * 9 / 10;
        };
        let search = html! {
            div #lookup data-nodes=(data) {
                h3 { label for="search" { "Look up a node" } }
                input #search type="search" autocomplete="off" placeholder="Type a name";
                p.note { "Or click a name anywhere on the page." }
                noscript { p.note { "The search needs JavaScript." } }
                @if count < wanted.len() {
                    p.note {
                        "The page has room for " (counted(count, "node", "nodes")) " of " (counted(wanted.len(), "node", "nodes"))
                        ": those that its findings name, and the most active."
                    }
                }
            }
        };
        Section::new("Nodes", [search])
    }
}

/// The first names of a community of this `size`, for a legend.
pub fn caption_of<'a>(names: impl IntoIterator<Item = &'a String>, size: usize) -> String {
    let names = names.into_iter().take(NAMES_IN_CAPTION).map(|name| shortened(name, 22));
    let names = names.chain((size > NAMES_IN_CAPTION).then(|| "…".to_owned()));
    format!("({})", names.collect::<Vec<_>>().join(", "))
}

fn most_columns(series: &Series) -> usize {
    (VALUES / series.node_count().max(1)).clamp(FEWEST_COLUMNS, MOST_COLUMNS)
}

/// The place of each of so many nodes in a list of some of them.
fn places(list: &[usize], nodes: usize) -> Vec<Option<usize>> {
    let mut places = vec![None; nodes];
    list.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
    places
}
