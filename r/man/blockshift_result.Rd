\name{blockshift_result}
\alias{blockshift_result}
\alias{print.blockshift_result}
\alias{summary.blockshift_result}
\alias{as.data.frame.blockshift_result}
\alias{plot.blockshift_search}
\title{The result of a job}
\description{
A result is a list with the fields of the command's JSON. A list of records is a data frame, null is \code{NULL} or
\code{NA}, and times are text. As in the JSON, an \code{index} and the ids of communities count from 0.

\code{print} gives the command's summary. \code{summary} adds the start of the main table, and names the other tables.
\code{plot} draws one figure for every kind of result, and \code{\link{save_report}} writes many more.
}
\usage{
\method{print}{blockshift_result}(x, ...)

\method{summary}{blockshift_result}(object, ...)

\method{as.data.frame}{blockshift_result}(x, row.names = NULL, optional = FALSE, ..., table = NULL)

\method{plot}{blockshift_search}(x, ...)
}
\arguments{
  \item{x, object}{A result.}
  \item{...}{For \code{plot}, graphical parameters such as \code{main}. The other methods ignore them.}
  \item{row.names, optional}{As in \code{\link{as.data.frame}}.}
  \item{table}{The name of a table. The default is the main one.}
}
\value{
\code{as.data.frame} gives one of the tables that the report saves as CSV. Its times are of class \code{Date} or
\code{POSIXct} where they were read as such, and otherwise numbers or an ordered factor.
}
\section{Conditions}{
Bad data or options raise an error of class \code{blockshift_error}. Whatever was guessed or left out while reading is
a warning of class \code{blockshift_note}, and is kept in \code{input$notes}.
}
\examples{
result <- analyze(system.file("extdata", "contacts.csv", package = "blockshift"))
summary(result)
as.data.frame(result, table = "nodes")
plot(result, main = "Weekly contacts")
}
