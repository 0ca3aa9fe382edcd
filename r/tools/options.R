# Prints man/blockshift_options.Rd from the options' own definitions. The package must be installed.

escaped <- function(text) {
  gsub("`([^`]*)`", "\\\\code{\\1}", gsub("([%{}\\\\])", "\\\\\\1", text))
}

section <- function(title, help) {
  items <- sprintf("  \\item{\\code{%s}}{%s}", names(help), escaped(help))
  c(sprintf("\\section{%s}{\\describe{", title), items, "}}")
}

own_section <- function(title, job) {
  help <- blockshift:::option_help(job)
  section(paste("Options of", title), help[!names(help) %in% names(shared)])
}

shared <- blockshift:::option_help("inspect")
jobs <- c("detect", "outliers", "trend", "communities", "compare")
writeLines(useBytes = TRUE, c(
  "% Written by tools/options.R.",
  "\\name{blockshift_options}",
  "\\alias{blockshift_options}",
  "\\title{The options of every job}",
  "\\description{",
  "The options are those of the command, with the same defaults: \\code{--min-segment 3} is",
  "\\code{min_segment = 3}, and \\code{--directed} is \\code{directed = TRUE}. A list is a vector, and",
  "\\code{columns} is a named one. A time may be a \\code{Date} or a \\code{POSIXct}.",
  "\\code{NULL} leaves the default.",
  "}",
  section("Options of all jobs", shared),
  unlist(Map(own_section, sub("detect", "analyze and detect", jobs), jobs))
))
