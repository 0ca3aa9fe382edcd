\name{blockshift_data}
\alias{blockshift_data}
\alias{blockshift-package}
\alias{blockshift}
\title{The data that every job takes}
\description{
Blockshift finds change in a sequence of networks; start with \code{\link{analyze}}. This page lists what its first
argument can be. Nodes and times that have no names are numbered from 1. Directed data needs \code{directed = TRUE}.
}
\section{Networks}{\describe{
  \item{One or more paths}{They are read as the command reads them.}
  \item{A data frame of edges}{Its columns get their roles as those of a file do, and
    \code{columns = c(time = "sent", source = "from", target = "to")} names them. Times may be of class \code{Date} or
    \code{POSIXct}, numbers, text or an ordered factor. A \code{POSIXct} is read on the clock of its own zone, unless
    \code{time_zone} names another. With \code{split = ";"}, a column of lists gives a tie to each name.}
  \item{An array of nodes by nodes by times}{Its \code{dimnames} name the nodes and the times. Time may also come first.}
  \item{A list of matrices or igraph graphs}{The matrices may be dense, or sparse ones of the package Matrix. The names of
    the list are its times. Nodes are matched by name, and a graph's weights are its edge attribute \code{weight}.}
  \item{One igraph graph}{If its edges have an attribute such as \code{time} or \code{year}, it is a table of edges.}
}}
\section{Measurements}{
With \code{samples = TRUE}, the networks are the correlations between columns.
\describe{
  \item{A matrix or data frame}{Observations are in rows, and nodes in columns; \code{transpose = TRUE} switches that.
    \code{design} takes a data frame with a row for each observation, which is matched by its row names or by the ids in
    its first column. If the matrix has no row names, the rows are matched in their order.}
  \item{A list of those}{Each item is one scan. With a \code{design}, the names of the list are its ids.}
  \item{A SummarizedExperiment}{Its first assay is taken, or the one that \code{variable} names, with \code{colData} as
    the design. \code{columns = c(time = "age")} and \code{adjust = "batch"} name columns of that.}
}}
\section{Vectors that describe data in memory}{
\code{names} has an entry for each node. \code{time}, \code{subject}, \code{group} and \code{stratum} have one for each
network, scan or observation, and so has each column of \code{adjust}, if that is a data frame of numbers.
\code{groups} and \code{conditions} take a data frame in place of a file, and \code{groups} also a vector that is named
by node.
}
\examples{
# Two teams of 15, of whom four change sides at the eleventh time.
set.seed(1)
network <- function(time) {
  team <- rep(1:2, each = 15)
  if (time > 10) team[1:4] <- 2
  ties <- upper.tri(diag(30)) & runif(900) < ifelse(outer(team, team, "=="), 0.6, 0.1)
  ties + t(ties)
}
analyze(lapply(1:20, network))
}
