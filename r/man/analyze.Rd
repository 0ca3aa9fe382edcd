\name{analyze}
\alias{analyze}
\title{Find when a network changed, how, and who changed}
\description{
Sets outlying snapshots aside, tests for any change at all, places each change, and says what kind it was and which
nodes took part. Start here. The p-values come from permutations, and allow for the search.
}
\usage{
analyze(x, ..., progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. Its \code{verdict} is \code{"changed"}, \code{"drifting"} or \code{"steady"}, and
\code{p_value} tests for any change at all. The data frame \code{change_points} has the proven changes, each at the first
time of the new regime. \code{turning_points} also has the large turns that no test proves, and \code{segments} the
stretches between the changes.
}
\examples{
contacts <- read.csv(system.file("extdata", "contacts.csv", package = "blockshift"))
contacts$time <- as.Date(contacts$time)
result <- analyze(contacts)
result
result$change_points[c("time", "p_value", "shape")]
plot(result)
}
