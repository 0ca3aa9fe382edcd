% Written by tools/options.R.
\name{blockshift_options}
\alias{blockshift_options}
\title{The options of every job}
\description{
The options are those of the command, with the same defaults: \code{--min-segment 3} is
\code{min_segment = 3}, and \code{--directed} is \code{directed = TRUE}. A list is a vector, and
\code{columns} is a named one. A time may be a \code{Date} or a \code{POSIXct}.
\code{NULL} leaves the default.
}
\section{Options of all jobs}{\describe{
  \item{\code{seed}}{The same input and seed give the same result [default: 0]}
  \item{\code{threads}}{Threads to use; the result does not depend on it [default: all cores]}
  \item{\code{columns}}{Columns by header name or position from 1, as in time=1,source=2,target=3,weight=4, or start and end for ties that last; samples and manifests have time, subject, group and stratum [default: guessed]}
  \item{\code{bin}}{Width of a snapshot: a number in the time column's unit, or a period such as 20m, 1d, 1w or 1mo}
  \item{\code{from}}{The first time to keep}
  \item{\code{to}}{The last time to keep; a day or a month counts in full}
  \item{\code{times}}{How times are written, where the file does not settle it [values: day-first, month-first, year-first, serial, numbers, labels]}
  \item{\code{time_format}}{The format of the times in the codes of strptime, such as "\%d.\%m.\%Y \%H:\%M"}
  \item{\code{time_zone}}{The zone whose days the bins follow, such as Europe/Paris [default: the clock that is written]}
  \item{\code{time_order}}{The order of times that are names, such as embryo,larva,adult}
  \item{\code{decimal}}{The decimal mark, where the file does not settle it [values: point, comma]}
  \item{\code{directed}}{Keep the two directions of a pair apart}
  \item{\code{bipartite}}{Sources and targets are two sets of nodes, such as users and items, even where their names agree}
  \item{\code{split}}{The mark between several nodes in one cell, such as ";", or none if every cell is one name}
  \item{\code{binary}}{Give every tie the weight 1}
  \item{\code{variable}}{The array to read from a .mat or .npz file, or the sheet of a workbook}
  \item{\code{names}}{A file that lists the node names of matrices or samples, in their order}
  \item{\code{groups}}{A table of node, and group or label or both: your own partition, and names to show}
  \item{\code{top}}{Keep only the N most variable signals, or the N nodes with the most weight}
  \item{\code{samples}}{Read measurements, with observations in rows and nodes in columns, as correlation networks}
  \item{\code{transpose}}{Nodes are in rows and observations in columns; for an n × n × n array, time is the other end}
  \item{\code{manifest}}{Read INPUT as a table with one row per file}
  \item{\code{pattern}}{Each row's file in a manifest, with columns in braces: "\{participant_id\}/timeseries.tsv"}
  \item{\code{vectorised}}{Each row is one network's lower triangle, as nilearn writes it; a first column may hold ids}
  \item{\code{design}}{A table with a row for each sample or network: its id, and then the columns of a manifest}
  \item{\code{adjust}}{Columns of a manifest, a design or samples whose effect is removed, such as head motion}
  \item{\code{conditions}}{A BIDS events table (onset, duration, trial_type), whose conditions become the groups of a recording}
  \item{\code{step}}{The time that one row of a recording takes, in the unit of the events' onsets}
  \item{\code{aligned}}{The recordings share one clock, as when all subjects watch one film; look for change along it}
  \item{\code{correlation}}{The correlation coefficient for samples [values: pearson, spearman] [default: pearson]}
  \item{\code{threshold}}{Drop weights smaller than this in size}
  \item{\code{fisher}}{Replace each correlation by Fisher's z}
  \item{\code{absolute}}{Drop the sign of each weight}
  \item{\code{power}}{Raise the size of each weight to this soft power, keeping its sign}
}}
\section{Options of analyze and detect}{\describe{
  \item{\code{method}}{The statistic [values: scan, et, lrt, ncpd] [default: scan]}
  \item{\code{k}}{The number of communities [default: chosen from the data]}
  \item{\code{level}}{The chance of a false alarm when nothing happened [default: 0.05]}
  \item{\code{permutations}}{Random arrangements in the first test, at most; the smallest p-value is 1 / (N + 1) [default: 999]}
  \item{\code{no_early_stop}}{Run every permutation, even when the p-value is clearly large}
  \item{\code{independent}}{The snapshots are known to be independent: nothing is whitened or trimmed, and the test is exact}
  \item{\code{min_segment}}{The fewest snapshots between two changes, or between a change and an end [default: 2, or 1 with replicates]}
  \item{\code{at}}{Test only these times, which were fixed in advance; each is the first of a new regime}
  \item{\code{max_changes}}{Keep only this many changes, the largest}
  \item{\code{search}}{Which stretches are compared [values: bisection, seeded] [default: bisection]}
  \item{\code{window}}{Compare only W snapshots on each side of a moving split; \code{auto} tries several widths}
  \item{\code{period}}{The length of a cycle in time steps, such as 7 for days, or auto or none; only snapshots of the same phase are compared [default: auto]}
  \item{\code{kinds}}{Look only for these kinds of change [default: all] [values: activity, connectivity, membership, ties]}
  \item{\code{null}}{How to rearrange the series [default: permutation, or blocks for et, lrt and ncpd on dependent correlation networks] [values: permutation, blocks, bootstrap]}
  \item{\code{degree_corrected}}{With method lrt, give each node its own activity}
  \item{\code{as_published}}{With detect and method et, lrt or ncpd, repeat the paper's own procedure, whose p-values are too small}
  \item{\code{smoothing}}{PisCES's α: how strongly a snapshot's communities lean on its neighbours' (0.1 is mild, 1 strong)}
  \item{\code{smoothing_window}}{Smooth each snapshot within a window of this many: 5 is two before and two after [default: all]}
}}
\section{Options of outliers}{\describe{
  \item{\code{distance}}{How far a snapshot is from others [values: scan, eigen, likelihood] [default: scan]}
  \item{\code{level}}{The chance that any outlier is reported when there is none [default: 0.05]}
  \item{\code{k}}{The number of communities [default: chosen from the data]}
  \item{\code{period}}{The length of a cycle in time steps, such as 7 for days, or auto or none; only snapshots of the same phase are compared [default: auto]}
}}
\section{Options of trend}{\describe{
  \item{\code{distance}}{How far apart two snapshots are; smoothing implies eigen [values: scan, eigen] [default: scan]}
  \item{\code{smoothing}}{PisCES's α: how strongly a snapshot's communities lean on its neighbours' (0.1 is mild, 1 strong)}
  \item{\code{smoothing_window}}{Smooth each snapshot within a window of this many: 5 is two before and two after [default: all]}
  \item{\code{level}}{The chance of a false alarm when nothing happened [default: 0.05]}
  \item{\code{permutations}}{Random arrangements in the first test, at most; the smallest p-value is 1 / (N + 1) [default: 999]}
  \item{\code{no_early_stop}}{Run every permutation, even when the p-value is clearly large}
  \item{\code{independent}}{The snapshots are known to be independent: nothing is whitened or trimmed, and the test is exact}
  \item{\code{k}}{The number of communities [default: chosen from the data]}
  \item{\code{period}}{The length of a cycle in time steps, such as 7 for days, or auto or none; only snapshots of the same phase are compared [default: auto]}
}}
\section{Options of communities}{\describe{
  \item{\code{method}}{How communities are found [values: auto, dynamic, pisces, spectral, mfm] [default: auto]}
  \item{\code{shared}}{Find one partition that all the networks share, such as those of a segment or of a population}
  \item{\code{k}}{The number of communities [default: chosen for each snapshot]}
  \item{\code{smoothing}}{PisCES's α: how strongly a snapshot's communities lean on its neighbours' (0.1 is mild, 1 strong)}
  \item{\code{smoothing_window}}{Smooth each snapshot within a window of this many: 5 is two before and two after [default: all]}
  \item{\code{sweeps}}{Sweeps of each chain after its warm-up [default: chosen from the network's size and the chains' agreement]}
  \item{\code{chains}}{Chains, each from a different start [default: 4]}
  \item{\code{likelihood}}{How ties arise [default: poisson for counts that vary as Poisson counts do, otherwise bernoulli] [values: bernoulli, poisson, degree-corrected]}
  \item{\code{prior}}{The prior on partitions [values: mfm, crp] [default: mfm]}
  \item{\code{beta}}{The Beta(A, B) prior on the chance of a tie between two blocks; it implies likelihood bernoulli [default: 1,1]}
  \item{\code{density}}{Where weights are not taken as counts, the ties are the strongest positive pairs: this share of all [default: 0.1]}
}}
\section{Options of compare}{\describe{
  \item{\code{periods}}{Compare these stretches of one series, each a time or FROM..TO, and not its groups}
  \item{\code{k}}{The number of communities [default: chosen from the data]}
  \item{\code{kinds}}{Look only for these kinds of difference [default: all] [values: activity, connectivity, membership, ties]}
  \item{\code{level}}{The chance of a false alarm when nothing happened [default: 0.05]}
  \item{\code{permutations}}{Random arrangements in the first test, at most; the smallest p-value is 1 / (N + 1) [default: 999]}
  \item{\code{no_early_stop}}{Run every permutation, even when the p-value is clearly large}
  \item{\code{independent}}{The snapshots are known to be independent: nothing is whitened or trimmed, and the test is exact}
}}
