\name{trend}
\alias{trend}
\title{Test for gradual drift}
\description{
Tests whether networks that lie further apart in time differ more, and whether the speed of that drift changes.
}
\usage{
trend(x, ..., progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. Its \code{p_value} tests for drift, and \code{slope} is the growth of distance for each
unit of time. For subjects or samples, the data frames \code{pairs} and \code{nodes} say what changes with age.
}
\examples{
table <- read.csv(system.file("extdata", "expression.csv", package = "blockshift"))
result <- trend(as.matrix(table[-1]), samples = TRUE, time = table$time)
result
plot(result)
}
