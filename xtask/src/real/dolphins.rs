//! The dolphins, which are the real example of Geng, Bhattacharya and Pati.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use blockshift::{ReadOptions, Run};
use blockshift_mfm::{self as mfm, Beta, Estimate, Likelihood, MfmOptions};

/// One row for each model: its blocks and its communities, beside the two groups on record.
pub fn rows(data: &Path) -> Result<String> {
    let (folder, run) = (data.join("dolphins"), Run::default());
    let series =
        blockshift::read(folder.join("dolphins.gml"), &ReadOptions::default()).context("dolphins")?;
    let table = fs::read_to_string(folder.join("groups.csv")).context("dolphins/groups.csv")?;
    let groups: HashMap<&str, &str> =
        table.lines().filter_map(|line| line.split_once(',')?.1.split_once(',')).collect();
    let usual = MfmOptions::default();
    let models = [
        ("none", usual),
        ("`--beta 2,2`", MfmOptions { beta: Some(Beta(2.0, 2.0)), ..usual }),
        (
            "`--likelihood degree-corrected`",
            MfmOptions { likelihood: Some(Likelihood::DegreeCorrected), ..usual },
        ),
    ];
    let row = |(name, options): (&str, MfmOptions)| {
        let fit = mfm::fit(&series, &options, &run)?;
        let group = |name: &String| {
            groups.get(name.as_str()).copied().with_context(|| format!("{name} has no group"))
        };
        let recorded = fit.names.iter().map(group).collect::<Result<Vec<_>>>()?;
        let cells = [&fit.blocks, &fit.communities].map(|estimate| {
            let sizes = Vec::from_iter(estimate.sizes().iter().map(usize::to_string)).join(", ");
            format!("{sizes} ({:.2}) | {}", estimate.probability(estimate.count), strays(estimate, &recorded))
        });
        Ok(format!("| {name} | {} |", cells.join(" | ")))
    };
    Ok(models.into_iter().map(row).collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The animals that are put with a majority from the other group.
fn strays(estimate: &Estimate, recorded: &[&str]) -> usize {
    let minority = |(label, size): (u32, usize)| {
        let members = estimate.labels.iter().zip(recorded).filter(|member| *member.0 == label);
        let first = members.filter(|member| *member.1 == recorded[0]).count();
        first.min(size - first)
    };
    (0..).zip(estimate.sizes()).map(minority).sum()
}
