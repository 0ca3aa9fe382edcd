//! The Bayesian fit, in words and tables.

use blockshift::mfm::{Check, Estimate, Fit, Likelihood, MOST_BLOCKS};

use crate::Table;
use crate::words::{counted, listed, printable, rounded};

/// A node is named as doubtful if fewer draws than this put it in its community.
const SURE: f64 = 0.8;
const MOST_LISTED: usize = 8;
/// Counts of groups that are less probable than this are left to the tables.
const WORTH_A_MENTION: f64 = 0.01;

/// What was found and how far to trust it, in a few sentences.
pub fn text(fit: &Fit) -> String {
    let sentences = [
        Some(count(&fit.communities, "community", "communities")),
        (fit.blocks.count != fit.communities.count).then(|| {
            let blocks = count(&fit.blocks, "block", "blocks");
            format!("Before those that differ mainly in degree are merged: {blocks}")
        }),
        doubtful(fit),
        fit.density.map(|density| {
            let share = rounded(100.0 * density);
            format!("The weights are not Poisson counts, so the strongest pairs were the ties: up to {share}% (`density`).")
        }),
        (fit.blocks.probability(MOST_BLOCKS) > 0.0)
            .then(|| format!("The sampler reached its limit of {MOST_BLOCKS} blocks; there may be more.")),
        Some(agreement(fit)),
        Some(adequacy(fit)),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn count(estimate: &Estimate, one: &str, many: &str) -> String {
    let probable = estimate.posterior.iter().filter(|chance| chance.probability >= WORTH_A_MENTION);
    let chances: Vec<_> =
        probable.map(|chance| format!("{:.2} for {}", chance.probability, chance.count)).collect();
    let mut sizes = estimate.sizes();
    sizes.sort_unstable();
    let sizes = match sizes[..] {
        [smallest, .., largest] if sizes.len() > MOST_LISTED => format!("{smallest} to {largest}"),
        _ => listed(&estimate.sizes().iter().map(usize::to_string).collect::<Vec<_>>()),
    };
    format!(
        "{} of {sizes} nodes. Posterior probability: {}.",
        counted(estimate.count, one, many),
        chances.join(", ")
    )
}

fn doubtful(fit: &Fit) -> Option<String> {
    let nodes = fit.names.iter().zip(fit.communities.certainty.iter().copied());
    let mut unsure: Vec<_> =
        nodes.filter(|&(_, certainty)| (100.0 * certainty).round() < 100.0 * SURE).collect();
    unsure.sort_by(|a, b| a.1.total_cmp(&b.1));
    let named = unsure
        .iter()
        .take(MOST_LISTED)
        .map(|(name, certainty)| format!("{} ({certainty:.2})", printable(name)));
    let (nodes, named) =
        (counted(unsure.len(), "node is", "nodes are"), named.collect::<Vec<_>>().join(", "));
    let more = if unsure.len() > MOST_LISTED { ", …" } else { "" };
    (!unsure.is_empty()).then(|| format!("{nodes} placed with certainty below {SURE}: {named}{more}"))
}

fn agreement(fit: &Fit) -> String {
    let convergence = &fit.convergence;
    let chains = counted(convergence.traces.len(), "chain", "chains");
    let run = format!(
        "{chains} of {}, R-hat {:.2}",
        counted(convergence.sweeps, "sweep", "sweeps"),
        convergence.r_hat
    );
    if convergence.agreed {
        return format!("The sampler has settled ({run}).");
    }
    let left_out = match convergence.traces.iter().filter(|trace| !trace.used).count() {
        0 => String::new(),
        stuck => format!("; {stuck} stuck at a worse fit and left out"),
    };
    format!("The sampler has not settled ({run}{left_out}), so the probabilities are rough: raise `sweeps`.")
}

/// How a statistic of the network lies to the range that the fitted model gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Reproduced,
    NarrowlyMissed,
    Missed,
}

impl Verdict {
    pub(crate) fn of(check: &Check) -> Self {
        match (check.interval[0]..=check.interval[1]).contains(&check.observed) {
            true => Self::Reproduced,
            false if check.fits => Self::NarrowlyMissed,
            false => Self::Missed,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Reproduced => "reproduced",
            Self::NarrowlyMissed => "narrowly missed",
            Self::Missed => "missed",
        }
    }
}

fn adequacy(fit: &Fit) -> String {
    let model = match fit.likelihood {
        Likelihood::Bernoulli => "Bernoulli",
        Likelihood::Poisson => "Poisson",
        Likelihood::DegreeCorrected => "degree-corrected",
    };
    let describe = |check: &Check| {
        let [observed, low, high] = [check.observed, check.interval[0], check.interval[1]].map(rounded);
        format!("{} ({observed}, against {low} to {high})", check.statistic)
    };
    let such = |verdict: Verdict| fit.checks.iter().filter(move |check| Verdict::of(check) == verdict);
    let misfits: Vec<_> = such(Verdict::Missed).map(describe).collect();
    if misfits.is_empty() {
        let clauses = [
            ("reproduces", such(Verdict::Reproduced).map(|check| check.statistic.to_owned()).collect()),
            ("narrowly misses", such(Verdict::NarrowlyMissed).map(describe).collect::<Vec<_>>()),
        ];
        let said = clauses.iter().filter(|clause| !clause.1.is_empty());
        let said: Vec<_> = said.map(|(verb, what)| format!("{verb} the {}", listed(what))).collect();
        return format!("The {model} model {}.", said.join(", and "));
    }
    format!(
        "The {model} model does not reproduce the {}, so read the communities as a summary.",
        listed(&misfits)
    )
}

/// Each node's place, the posterior of the counts, the rates, the checks and the traces.
pub fn tables(fit: &Fit) -> Vec<Table> {
    let (communities, blocks) = (&fit.communities, &fit.blocks);
    let nodes = fit.names.iter().enumerate().map(|(node, name)| {
        let [community, block] =
            [communities, blocks].map(|estimate| (estimate.labels[node] as usize).into());
        [
            name.as_str().into(),
            community,
            communities.certainty[node].into(),
            block,
            blocks.certainty[node].into(),
        ]
    });
    let counts = [
        ("communities", &communities.posterior),
        ("blocks", &blocks.posterior),
        ("components", &fit.components),
    ];
    let posterior = counts.into_iter().flat_map(|(of, chances)| {
        chances.iter().map(move |chance| [of.into(), chance.count.into(), chance.probability.into()])
    });
    let rates = fit.rates.iter().map(|rate| {
        let [low, high] = rate.interval.map(Into::into);
        [(rate.from as usize).into(), (rate.to as usize).into(), rate.mean.into(), low, high]
    });
    let checks = fit.checks.iter().map(|check| {
        let [low, high] = check.interval.map(Into::into);
        [check.statistic.into(), check.observed.into(), check.expected.into(), low, high]
    });
    let traces = fit.convergence.traces.iter().enumerate().flat_map(|(chain, trace)| {
        let sweeps = trace.blocks.iter().zip(&trace.log_posterior).enumerate();
        sweeps.map(move |(sweep, (&blocks, &height))| {
            [chain.into(), sweep.into(), blocks.into(), height.into()]
        })
    });
    vec![
        Table::new("certainty", ["node", "community", "certainty", "block", "block_certainty"], nodes),
        Table::new("posterior", ["of", "count", "probability"], posterior),
        Table::new("rates", ["from_block", "to_block", "mean", "low", "high"], rates),
        Table::new("checks", ["statistic", "observed", "expected", "low", "high"], checks),
        Table::new("traces", ["chain", "sweep", "blocks", "log_posterior"], traces),
    ]
}
