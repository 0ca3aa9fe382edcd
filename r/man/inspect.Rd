\name{inspect}
\alias{inspect}
\title{Show what was read, guessed and dropped}
\description{
Reads the data as every job does, and describes it without any test. Use it to check the columns and the bins.
}
\usage{
inspect(x, ..., progress = interactive())
}
\arguments{
  \item{x}{A path, or data in memory; see \link{blockshift_data}.}
  \item{...}{Options by name, such as \code{bin = "1w"} or \code{seed = 1}; see \link{blockshift_options}.}
  \item{progress}{Whether to show progress, or a function of \code{(stage, done, total)} that receives it.}
}
\value{
A \link{blockshift_result}. Its \code{input} says what was read, \code{names} has the nodes, and \code{sizes} has
the nodes and edges of each snapshot.
}
\examples{
contacts <- read.csv(system.file("extdata", "contacts.csv", package = "blockshift"))
contacts$time <- as.Date(contacts$time)
inspect(contacts, bin = "1mo")
}
