\name{detect}
\alias{detect}
\title{Find the change points}
\description{
Finds the same change points as \code{\link{analyze}}, and stops there. The option \code{method} chooses one of the
published statistics in place of the scan.
}
\usage{
detect(x, ..., progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. Its \code{p_value} tests for any change at all, and the data frames
\code{change_points} and \code{outliers} have the changes and the snapshots that were set aside.
}
\examples{
contacts <- read.csv(system.file("extdata", "contacts.csv", package = "blockshift"))
contacts$time <- as.Date(contacts$time)
as.data.frame(detect(contacts, level = 0.01))

# Test one time that was fixed in advance.
detect(contacts, at = as.Date("2024-03-04"))
}
