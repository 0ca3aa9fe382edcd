\name{compare}
\alias{compare}
\title{Test whether groups of networks, or periods of one series, differ}
\description{
Without \code{periods}, it compares the groups of a cohort. With them, it compares stretches of one series. The packages
igraph and testthat have functions of the same name, so write \code{blockshift::compare} if one is attached.
}
\usage{
compare(x, ..., periods = NULL, progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{periods}{A list of stretches to compare. Each is one time, or a vector of the first and the last.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. Its \code{p_value} tests for any difference, and \code{kinds} names the kinds that differ.
For groups, \code{nodes}, \code{pairs} and \code{blocks} say where. For periods, \code{measured} sets the first against
the last.
}
\examples{
folder <- system.file("extdata", package = "blockshift")
cohort <- read.csv(file.path(folder, "cohort.csv"))
scans <- lapply(file.path(folder, cohort$file), read.csv)
compare(scans, samples = TRUE, subject = cohort$subject, group = cohort$group, adjust = cohort["motion"])

compare(file.path(folder, "contacts.csv"), periods = list(c("2024-01", "2024-02"), "2024-05"))
}
