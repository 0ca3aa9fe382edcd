//! The page of `compare`.

use blockshift::Outcome;
use blockshift::analyze::BlockModel;
use blockshift::compare::Options;
use blockshift::diagnostics::compare::{Block, GroupComparison};
use blockshift::twosample::KindTest;
use maud::{Markup, html};

use super::lookup::Lookup;
use super::methods::{self, Methods};
use super::parts::{self, Figure, Part};
use super::{Illustrated, Page, Section, communities, contrast, network, opening, tables};
use crate::compare::differences;
use crate::words::rounded;
use crate::{Report, Table};

const MOST_GROUPS_DRAWN: usize = 12;

impl Illustrated for Outcome<Options, GroupComparison> {
    fn page(&self) -> Page<'_> {
        let (found, level) = (&self.findings, self.settings.options.test.level);
        let mut findings = opening(self);
        // The terminal gives the design before the verdict, which is the headline here.
        findings.swap(0, 1);
        let kinds =
            (!found.tests.is_empty()).then(|| html! { h3 { "In which kind" } (kind_tests(&found.tests)) });
        let members = (0..)
            .zip(&found.communities)
            .flat_map(|(id, names)| names.iter().map(move |name| (name.as_str(), id)));
        let rates = Part::from(rates(found, self.input.directed));
        let groups = contrast::Groups::new(self);
        let pictures = [groups.networks()].into_iter().chain(groups.differing_nodes()).map(Part::from);
        let mut lookup = Lookup::by_group(&self.series, &groups.names, &groups.units);
        for node in &found.nodes {
            lookup.remark(
                &node.name,
                None,
                format!("Differs in {} (p = {})", node.kind.name(), rounded(node.p_value)),
            );
        }
        let (blocks, others): (Vec<_>, Vec<_>) =
            differences(found, level).into_iter().partition(|(_, table)| table.name == "blocks");
        let files = self.tables();
        let shown = |(title, table): &(String, Table)| {
            let file = files.iter().find(|file| file.name == table.name).unwrap_or(table);
            Part::from(tables::saved_as(title, table, file, table.name))
        };
        for pair in &found.pairs {
            for (node, other) in [(&pair.source, &pair.target), (&pair.target, &pair.source)] {
                let (highest, p_value) = (&pair.highest, rounded(pair.p_value));
                lookup.remark(
                    node,
                    None,
                    format!("Its weight with {other} is highest in {highest} (p = {p_value})"),
                );
            }
        }
        let sections = [
            Section::new(
                "Differences",
                kinds.into_iter().map(Part::from).chain(pictures).chain(others.iter().map(shown)),
            ),
            lookup.section(),
            Section::new("Blocks", [rates].into_iter().chain(blocks.iter().map(shown))),
            Section::new("Communities", [communities::members(members, &contrast::colours(found))]),
        ];
        Page::new("compare", self, findings, sections, &describe(self))
    }
}

/// The test of each kind of difference, with its effect as a bar.
pub fn kind_tests(tests: &[KindTest]) -> Markup {
    html! {
        table.tests {
            thead { tr { th { "kind" } th.number { "adjusted p-value" } th { "variation explained" } } }
            tbody {
                @for test in tests {
                    @let percent = (100.0 * test.effect).round();
                    tr.significant[test.significant] {
                        td { (test.kind.name()) }
                        td.number { (rounded(test.p_value)) }
                        td { (parts::meter(test.effect)) (percent) "%" }
                    }
                }
            }
        }
    }
}

fn rates(found: &GroupComparison, directed: bool) -> Figure<'static> {
    let sizes: Vec<usize> = found.communities.iter().map(Vec::len).collect();
    let model = |group: usize| {
        let mut table = vec![vec![0.0; sizes.len()]; sizes.len()];
        for Block { communities: [from, to], rates, .. } in &found.blocks {
            table[*from][*to] = rates[group];
            if !directed {
                table[*to][*from] = rates[group];
            }
        }
        BlockModel {
            communities: (0..sizes.len() as u32).collect(),
            sizes: sizes.clone(),
            members: Vec::new(),
            rates: table,
        }
    };
    let models: Vec<BlockModel> = (0..found.groups.len().min(MOST_GROUPS_DRAWN)).map(model).collect();
    let titled: Vec<_> = found.groups.iter().map(|group| group.name.as_str()).zip(&models).collect();
    let which = if found.groups.len() > MOST_GROUPS_DRAWN { "the first groups" } else { "each group" };
    let caption = format!(
        "The mean weight of a pair of nodes in {which}, between the communities of all groups together."
    );
    Figure::small("rates", network::rate_maps(&titled, &contrast::colours(found), directed))
        .captioned("Block rates", caption)
}

fn describe(outcome: &Outcome<Options, GroupComparison>) -> Methods {
    let (found, options, mut methods) = (&outcome.findings, &outcome.settings.options, Methods::default());
    methods.say(format!(
        "Groups were compared in {} by two-sample U-statistics of their Pearson residuals from {}.",
        methods::kinds(&options.kinds),
        methods::pooled_model(&outcome.series, options.k)
    ));
    methods.tangent(&outcome.series, &options.kinds);
    methods.adjustment(&outcome.input);
    let permuted = match found.groups.iter().any(|group| group.members < group.units) {
        _ if found.paired => "within each subject",
        true => "among whole subjects",
        false => "among networks",
    };
    methods.say(format!(
        "Group labels were permuted {permuted}, within any strata, and the statistics were {}.",
        methods::COMBINATION
    ));
    methods.resamples(found.resamples, &options.test);
    if !found.tests.is_empty() {
        methods.say(
            "Each kind was then tested with Bonferroni's correction, and the p-values of nodes, pairs and blocks \
             were adjusted for the false discovery rate (Benjamini and Hochberg, 1995).",
        );
    }
    methods
}
