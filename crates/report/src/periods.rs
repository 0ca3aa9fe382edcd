//! Differences between periods in words and tables.

use blockshift::Outcome;
use blockshift::diagnostics::compare::Group;
use blockshift::periods::{Options, PeriodComparison, Step};

use crate::account::Account;
use crate::words::{counted, listed, printable, rounded, sentence};
use crate::{Report, Table, describe_input, difference};

const NODES_SHOWN: usize = 8;

impl Report for Outcome<Options, PeriodComparison> {
    fn text(&self) -> String {
        let measured = &self.findings.measured;
        let mut paragraphs = vec![[vec![describe_input(&self.input)], findings(self)].concat().join("\n")];
        for (stayed, who) in [(true, "stayed"), (false, "came or went")] {
            let nodes = measured.nodes.iter().filter(|node| node.stayed == stayed).take(NODES_SHOWN);
            let rows = nodes.map(|node| {
                [
                    node.name.clone().into(),
                    node.before.into(),
                    node.after.into(),
                    node.lost.clone().into(),
                    node.gained.clone().into(),
                ]
            });
            let table = Table::new(
                "nodes",
                ["node", "first period", "last period", "lost most with", "gained most with"],
                rows,
            );
            let amount = difference::node_activity(measured.quantity);
            paragraphs.extend((!table.rows.is_empty()).then(|| {
                format!("The nodes that {who} and differ most, with their {amount}:\n{}", table.text())
            }));
        }
        paragraphs.join("\n\n")
    }

    fn tables(&self) -> Vec<Table> {
        let PeriodComparison { groups, steps, .. } = &self.findings;
        let ends = |number: usize| [number, number + 1].map(|own| groups[own].name.as_str());
        let measured =
            steps.iter().enumerate().map(|(number, step)| (ends(number)[1], "period", &step.measured));
        let row = |(number, Step { measured, p_value, change, .. }): (usize, &Step)| {
            let kinds = change
                .iter()
                .filter(|own| own.is_explained())
                .flat_map(|own| &own.kinds)
                .map(|kind| kind.name());
            let ([from, to], [before, after]) =
                (ends(number).map(Into::into), measured.activity.map(Into::into));
            [
                from,
                to,
                (*p_value).into(),
                Vec::from_iter(kinds).join(", ").into(),
                before,
                after,
                measured.turnover.into(),
            ]
        };
        let columns = [
            "period before",
            "period after",
            "p-value",
            "kinds",
            "activity before",
            "activity after",
            "turnover",
        ];
        let steps = Table::new("steps", columns, steps.iter().enumerate().map(row));
        difference::tables(&Vec::from_iter(measured)).into_iter().chain([steps]).collect()
    }
}

/// The verdict, the periods, and what differs from each to the next.
pub(crate) fn findings(outcome: &Outcome<Options, PeriodComparison>) -> Vec<String> {
    let PeriodComparison { p_value, groups, kinds, steps, .. } = &outcome.findings;
    let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.name().to_owned()));
    let verdict = match *p_value {
        None => "The periods are too short for a test, so their differences are only measured.".to_owned(),
        Some(p) if p > outcome.settings.options.testing.test.level => {
            format!("No difference between the periods is proven (p = {}).", rounded(p))
        }
        Some(p) if kinds.is_empty() => format!("The periods differ (p = {}).", rounded(p)),
        Some(p) => format!("The periods differ (p = {}) in {}.", rounded(p), listed(&kinds)),
    };
    let sizes = groups
        .iter()
        .map(|group| format!("{} ({})", printable(&group.name), counted(group.units, "network", "networks")));
    let step = |(step, pair): (&Step, &[Group])| {
        let [from, to] = [0, 1].map(|side| printable(&pair[side].name));
        let proof = step
            .p_value
            .filter(|_| steps.len() > 1)
            .map_or(String::new(), |p| format!(" (p = {})", rounded(p)));
        sentence(&format!(
            "from {from} to {to}{proof}, {}",
            Account::new(&step.measured, step.change.as_ref(), &[]).brief().join("; ")
        ))
    };
    let design = format!("Compared {}.", listed(&Vec::from_iter(sizes)));
    [verdict, design].into_iter().chain(steps.iter().zip(groups.windows(2)).map(step)).collect()
}
