# Telling the kinds of data apart. Each gives the `data` for the compiled code, and the other `options`.

roles <- c("time", "subject", "group", "stratum")

as_input <- function(x, options) {
  if (is.character(x) && is.null(dim(x))) {
    list(data = list(kind = "paths", paths = paths_of(x)), options = options)
  } else if (isS4(x) && methods::is(x, "SummarizedExperiment")) {
    experiment_input(x, options)
  } else if (is.data.frame(x)) {
    frame_input(x, options)
  } else if (inherits(x, "igraph")) {
    graph_input(x, options)
  } else if (inherits(x, "Matrix")) {
    if (has_rows(options)) array_input(as.matrix(x), options) else list_input(list(x), options)
  } else if (is.array(x)) {
    array_input(x, options)
  } else if (is.list(x)) {
    list_input(x, options)
  } else {
    hint <- "give a path, a data frame, an array, or a list of matrices or graphs"
    refuse(sprintf("`x` is of class %s, and holds no networks", class(x)[[1]]), hint)
  }
}

paths_of <- function(x) {
  if (length(x) == 0 || anyNA(x)) refuse("`x` names no file", "give one or more paths")
  enc2utf8(path.expand(x))
}

is_set <- function(options, name) {
  isTRUE(options[[name]])
}

# Whether the rows are observations or whole networks.
has_rows <- function(options) {
  is_set(options, "samples") || is_set(options, "vectorised")
}

# Whether vectors describe the data. An `adjust` that is no list names columns.
is_described <- function(options) {
  any(lengths(options[c("names", roles)]) > 0) || is.list(options[["adjust"]])
}

experiment_input <- function(x, options) {
  if (is_described(options)) {
    hint <- "name columns of its colData, as in columns = c(time = \"age\")"
    refuse("a SummarizedExperiment describes itself", hint)
  }
  assay <- c(options[["variable"]], 1L)[[1]]
  assays <- SummarizedExperiment::assayNames(x)
  if (!assay %in% c(assays, seq_along(SummarizedExperiment::assays(x)))) {
    refuse(sprintf("`x` has no assay \"%s\"", assay), paste("give `variable` one of", toString(assays)))
  }
  values <- t(as.matrix(SummarizedExperiment::assay(x, assay)))
  options[c("variable", "samples")] <- list(NULL, TRUE)
  if (is.null(options[["design"]])) {
    options[["design"]] <- as.data.frame(SummarizedExperiment::colData(x), optional = TRUE)
  }
  array_input(values, options)
}

# Takes the vectors that describe the data out of the options.
described <- function(options) {
  facts <- Map(labels_of, roles, options[roles])
  facts$covariates <- list()
  if (is.list(options[["adjust"]])) {
    facts$covariates <- covariates(options[["adjust"]])
    options[["adjust"]] <- NULL
  }
  nodes <- labels_of("names", options[["names"]])
  options <- with_time_order(options)
  list(facts = facts, nodes = nodes, options = options[setdiff(names(options), c("names", roles))])
}

has_only_times <- function(facts) {
  all(lengths(facts[names(facts) != "time"]) == 0)
}

covariates <- function(columns) {
  if (is.null(names(columns))) refuse("`adjust` has no names", "write it as in list(motion = ...)")
  covariate <- function(name, values) {
    if (!is.numeric(values) || !all(is.finite(values))) {
      refuse(sprintf("in `adjust`, %s is not a vector of finite numbers", name), "give one for each scan")
    }
    list(name = enc2utf8(name), values = as.double(values))
  }
  Map(covariate, names(columns), columns)
}

# An ordered factor gives times its own order, be it `time` or the time of a design.
with_time_order <- function(options) {
  times <- options[["time"]]
  design <- options[["design"]]
  if (is.data.frame(design)) {
    columns <- as.list(options[["columns"]])
    guessed <- grep("^(time|age|stage)", names(design), ignore.case = TRUE, value = TRUE)
    times <- design[[c(columns[["time"]], guessed, NA_character_)[[1]]]]
  }
  if (is.ordered(times) && all(lengths(options[c("times", "time_format", "time_order")]) == 0)) {
    options[["time_order"]] <- levels(times)
  }
  options
}
