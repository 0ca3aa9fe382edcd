\name{save_report}
\alias{save_report}
\title{Save a result as a report}
\description{
Writes \file{report.html}, \file{result.json}, the tables as CSV and the figures as SVG into a folder. It replaces an
earlier report there, but never an input or a file of your own.

The report is drawn from the networks, which \code{\link{saveRDS}} does not store. Save it in the session that made the
result.
}
\usage{
save_report(result, folder)
}
\arguments{
  \item{result}{A \link{blockshift_result}.}
  \item{folder}{The folder, which is made if it does not exist.}
}
\value{
The path of \file{report.html}, invisibly.
}
\examples{
result <- analyze(system.file("extdata", "contacts.csv", package = "blockshift"))
page <- save_report(result, tempfile("report"))
list.files(dirname(page))
}
