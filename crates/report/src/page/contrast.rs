//! Pictures of how groups of networks differ.

use blockshift::Outcome;
use blockshift::compare::Options;
use blockshift::diagnostics::compare::GroupComparison;

use super::network::{self, MOST_ROWS, Matrix, Places};
use super::parts::Figure;
use crate::figure::{Colours, HeatMap};
use crate::words::shortened;

const MOST_GROUPS: usize = 5;
const MOST_NODES: usize = 12;

pub fn colours(found: &GroupComparison) -> Colours {
    Colours::default().named(found.community_names.clone())
}

pub struct Groups<'a> {
    outcome: &'a Outcome<Options, GroupComparison>,
    pub names: Vec<String>,
    pub units: Vec<Vec<usize>>,
    places: Places<'a>,
}

impl<'a> Groups<'a> {
    pub fn new(outcome: &'a Outcome<Options, GroupComparison>) -> Self {
        let groups = outcome.findings.groups.iter();
        let (names, units) = groups.map(|group| (group.name.clone(), group.indices.clone())).unzip();
        Self { outcome, units, names, places: Places::new(&outcome.series) }
    }

    fn communities(&self) -> Vec<Vec<usize>> {
        let members = |names: &Vec<String>| names.iter().filter_map(|name| self.places.of(name)).collect();
        self.outcome.findings.communities.iter().map(members).collect()
    }

    fn means(&self, bins: &[&[usize]]) -> Vec<Matrix> {
        let mean = |units: &Vec<usize>| network::mean_weights(&self.outcome.series, units, bins);
        self.units.iter().take(MOST_GROUPS).map(mean).collect()
    }

    /// Each later group, less the first.
    fn differences(&self, means: &[Matrix]) -> Vec<HeatMap> {
        let map = |(mean, name): (&Matrix, &String)| {
            let title = format!("{} − {}", shortened(name, 18), shortened(&self.names[0], 18));
            network::difference_map(network::difference(&means[0], mean)).title(title)
        };
        means.iter().zip(&self.names).skip(1).map(map).collect()
    }

    fn caveats(&self) -> String {
        let adjusted = !self.outcome.series.layout().covariates.is_empty();
        let caveats = [
            (adjusted, " The means are as observed, before the adjustment that the tests make."),
            (self.names.len() > MOST_GROUPS, " Only the first five groups are shown."),
        ];
        caveats.into_iter().filter(|caveat| caveat.0).map(|caveat| caveat.1).collect()
    }

    /// The mean network of each group, and their differences.
    pub fn networks(&self) -> Figure<'static> {
        let communities = self.communities();
        let ids: Vec<u32> = (0..).zip(&communities).flat_map(|(id, nodes)| vec![id; nodes.len()]).collect();
        let order = communities.concat();
        let bins = network::bins(&order);
        let rows = network::row_names(&self.outcome.series, &bins);
        let strips: Vec<Option<u32>> =
            ids.chunks(bins.first().map_or(1, |bin| bin.len())).map(|ids| Some(ids[ids.len() / 2])).collect();
        let means = self.means(&bins);
        let pairs = self.outcome.findings.pairs.iter().map(|pair| [&pair.source, &pair.target]);
        let cells = self.places.cells(pairs, &bins);
        let differences =
            self.differences(&means).into_iter().map(|map| map.dots("Significant pair", cells.clone()));
        let later = match &self.names[..] {
            [_, second] => format!("“{}”", shortened(second, 40)),
            _ => "the other group".to_owned(),
        };
        let titled =
            network::weight_maps(means).into_iter().zip(&self.names).map(|(map, name)| map.title(name));
        let panels = titled.chain(differences).map(|map| {
            let map = map.names(rows.clone()).communities(strips.clone(), &colours(&self.outcome.findings));
            network::with_axes(map, "Nodes, by community", self.outcome.input.directed)
        });
        let caption = format!(
            "Each group's mean network, and the difference: blue pairs are stronger in {later} than in “{}”, and brown \
             ones weaker. Every difference is drawn, and a dot marks a pair in which the groups differ significantly.{}{}",
            shortened(&self.names[0], 40),
            network::pooling_note(&bins),
            self.caveats()
        );
        Figure::small("networks", panels).captioned("The networks, and how they differ", caption)
    }

    /// How the nodes that differ most are tied to each community.
    pub fn differing_nodes(&self) -> Option<Figure<'static>> {
        let mut nodes = Vec::new();
        for node in self.outcome.findings.nodes.iter().filter_map(|node| self.places.of(&node.name)) {
            nodes.extend((nodes.len() < MOST_NODES && !nodes.contains(&node)).then_some(node));
        }
        let mut communities = self.communities();
        communities.iter_mut().for_each(|members| members.retain(|node| !nodes.contains(node)));
        let (ids, others): (Vec<String>, Vec<&[usize]>) = (communities.iter().enumerate())
            .filter(|(_, members)| !members.is_empty())
            .map(|(id, members)| (colours(&self.outcome.findings).name(id as u32), members.as_slice()))
            .unzip();
        if nodes.is_empty() || others.is_empty() || others.len() > MOST_ROWS {
            return None;
        }
        let bins: Vec<&[usize]> = nodes.chunks(1).chain(others).collect();
        let corner =
            |mean: Matrix| mean[..nodes.len()].iter().map(|row| row[nodes.len()..].to_vec()).collect();
        let means: Vec<Matrix> = self.means(&bins).into_iter().map(corner).collect();
        let rows: Vec<String> =
            nodes.iter().map(|&node| self.outcome.series.nodes().labels()[node].clone()).collect();
        let panels = self
            .differences(&means)
            .into_iter()
            .map(|map| map.labels(rows.clone(), ids.clone()).axes("Node", "Community"));
        let caption = format!(
            "The first nodes of the table below, and the difference in their mean weight with the other members of each community.{}",
            self.caveats()
        );
        Some(Figure::small("differing-nodes", panels).captioned("Where the named nodes differ", caption))
    }
}
