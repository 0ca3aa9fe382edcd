\name{communities}
\alias{communities}
\title{Find the communities at each time}
\description{
Finds the communities of each snapshot, and follows them as they split, merge and trade members. An id means the same
community throughout. The package igraph has a function of the same name, so write \code{blockshift::communities} if
both are attached.
}
\usage{
communities(x, ..., truth = NULL, progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{truth}{Known communities to score the result against: a vector that is named by node, or a file or data frame
    with the columns \code{node}, \code{community} and perhaps \code{time}.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. The data frame \code{partitions} has a row for each time, whose \code{labels} are a
named vector of community ids. \code{events} has the births, deaths, splits and merges that are more than noise.
}
\examples{
contacts <- read.csv(system.file("extdata", "contacts.csv", package = "blockshift"))
contacts$time <- as.Date(contacts$time)
result <- communities(contacts)
head(as.data.frame(result))
plot(result)
}
