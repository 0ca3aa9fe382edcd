\name{outliers}
\alias{outliers}
\title{Find the snapshots that are unlike their neighbours}
\description{
Compares each snapshot with those on both sides of it, so that a lasting change is no outlier.
}
\usage{
outliers(x, ..., progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. The data frame \code{outliers} has the outliers, and \code{standings} the score of
every snapshot. If \code{recurring} is true, too many stand out to be called outliers, and none is listed.
}
\examples{
contacts <- read.csv(system.file("extdata", "contacts.csv", package = "blockshift"))
contacts$time <- as.Date(contacts$time)
result <- outliers(contacts)
result$outliers$time
plot(result)
}
