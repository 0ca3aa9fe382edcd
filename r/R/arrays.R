# Matrices and arrays. Nodes and times that have no names are numbered from 1, as R counts them.

array_input <- function(x, options) {
  if (length(dim(x)) == 2 && is.data.frame(options[["design"]]) && !has_rows(options)) {
    options[["samples"]] <- TRUE
  }
  given <- described(options)
  if (length(dim(x)) == 3 && are_several(given$facts, options)) {
    return(list_input(lapply(asplit(x, time_axis(x, options)), identity), options))
  }
  if (!has_rows(options) && !has_only_times(given$facts)) {
    refuse("`subject`, `group`, `stratum` and `adjust` describe several scans", "give a list of them")
  }
  own <- array_of(x, given$nodes, options)
  own$times <- default(given$facts$time, own$times)
  given$facts$time <- NULL
  data <- c(kind = if (has_rows(options)) "samples" else "array", own, given$facts)
  list(data = data, options = given$options)
}

are_several <- function(facts, options) {
  has_rows(options) || !has_only_times(facts) || anyDuplicated(facts$time) > 0
}

default <- function(value, otherwise) {
  if (is.null(value)) otherwise else value
}

# Time is last, unless the shape, the names or `transpose` show that it is first.
time_axis <- function(x, options) {
  shape <- dim(x)
  labels <- default(dimnames(x), vector("list", 3))
  is_first <- if (has_rows(options)) {
    FALSE
  } else if (is_set(options, "bipartite")) {
    is_set(options, "transpose")
  } else if (shape[[1]] != shape[[3]]) {
    shape[[1]] != shape[[2]]
  } else {
    is_set(options, "transpose") || (identical(labels[2], labels[3]) && !identical(labels[1], labels[2]))
  }
  if (is_first) 1 else 3
}

array_of <- function(x, nodes, options, what = "x") {
  if (!(is.numeric(x) || is.logical(x)) || !length(dim(x)) %in% 2:3) {
    hint <- "give a matrix or a three-dimensional array of numbers"
    refuse(sprintf("`%s` holds %s values in %d dimensions", what, typeof(x), length(dim(x))), hint)
  }
  labels <- function(axis) labels_of(sprintf("dimnames(%s)", what), dimnames(x)[[axis]])
  counted <- function(axis) default(labels(axis), as.character(seq_len(dim(x)[[axis]])))
  axes <- seq_along(dim(x))
  if (has_rows(options)) {
    axes <- if (is_set(options, "transpose")) 2:1 else 1:2
    own <- if (is_set(options, "vectorised")) triangle_nodes(dim(x)[[axes[[2]]]]) else counted(axes[[2]])
  } else {
    axes <- if (length(axes) == 3) c(time_axis(x, options), axes[-time_axis(x, options)]) else c(NA, axes)
    own <- network_nodes(labels(axes[[2]]), labels(axes[[3]]), dim(x)[axes[2:3]], options, what)
  }
  # Without ids, the rows of a design are matched in their order, and those of a recording are counted.
  keeps_count <- any(lengths(options[c("design", "conditions")]) > 0)
  times <- if (!is.na(axes[[1]])) if (keeps_count) labels(axes[[1]]) else counted(axes[[1]])
  list(values = as.double(x), shape = dim(x), nodes = default(nodes, own), times = times)
}

triangle_nodes <- function(pairs) {
  count <- (1 + sqrt(1 + 8 * pairs)) / 2
  if (count %% 1 == 0) as.character(seq_len(count))
}

network_nodes <- function(rows, columns, shape, options, what) {
  counted <- function(labels, count) default(labels, as.character(seq_len(count)))
  if (is_set(options, "bipartite")) {
    return(c(counted(rows, shape[[1]]), counted(columns, shape[[2]])))
  }
  if (!is.null(rows) && !is.null(columns) && !identical(rows, columns)) {
    hint <- "name the same nodes in the same order, or add samples = TRUE or bipartite = TRUE"
    refuse(sprintf("the rows and the columns of `%s` have different names", what), hint)
  }
  counted(default(rows, columns), shape[[2]])
}
