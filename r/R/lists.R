# Lists with a network or a scan in each item, and graphs.

list_input <- function(x, options) {
  if (length(x) == 0) refuse("`x` is an empty list", "give at least one network")
  given <- described(options)
  facts <- given$facts
  if (!is.null(options[["bin"]]) && !has_rows(options) && has_only_times(facts)) {
    refuse("the networks of a list are not added up", "give `bin` an array, or a data frame of edges")
  }
  facts$time <- default(facts$time, item_times(x, facts, options))
  facts$item_names <- sprintf("x[[%d]]", seq_along(x))
  list(data = c(items_of(x, facts$item_names, given$nodes, options), facts), options = given$options)
}

# The names of a list are its ids in a design, and else its times, unless it is a cohort.
item_times <- function(x, facts, options) {
  has_names <- !is.null(names(x)) && all(nzchar(names(x)))
  if (!is.null(options[["design"]])) {
    if (has_names) enc2utf8(names(x))
  } else if (!is_set(options, "aligned")) {
    if (has_names && has_only_times(facts)) enc2utf8(names(x)) else as.character(seq_along(x))
  }
}

items_of <- function(x, what, nodes, options) {
  are <- function(class) vapply(x, inherits, NA, class)
  if (any(are("igraph"))) {
    graph_items(x, what, nodes)
  } else if (all(are("sparseMatrix")) && !has_rows(options) && !is_set(options, "bipartite")) {
    list(kind = "graphs", items = Map(sparse_edges, x, what, MoreArgs = list(nodes = nodes)))
  } else if (all(are("data.frame")) && has_rows(options) && is.null(nodes)) {
    list(kind = "tables", items = lapply(x, table_of, options))
  } else {
    list(kind = "arrays", items = Map(dense_item, x, what, MoreArgs = list(nodes = nodes, options = options)))
  }
}

graph_items <- function(x, what, nodes) {
  if (!all(vapply(x, inherits, NA, "igraph"))) {
    refuse("`x` mixes graphs with other things", "give only graphs, or only matrices")
  }
  if (!is.null(nodes)) refuse("graphs name their own nodes", "leave out `names`")
  list(kind = "graphs", items = Map(graph_edges, x, what))
}

dense_item <- function(item, what, nodes, options) {
  if (is.data.frame(item) && !has_rows(options) && !is_labelled_square(item, options)) {
    refuse(sprintf("`%s` is a data frame, and no matrix", what), "bind tables of edges into one, with a time")
  }
  if (is.data.frame(item)) item <- frame_matrix(item, options)
  array_of(if (inherits(item, "Matrix")) as.matrix(item) else item, nodes, options, what)
}

sparse_edges <- function(matrix, what, nodes) {
  if (nrow(matrix) != ncol(matrix) || (!is.null(nodes) && length(nodes) != ncol(matrix))) {
    found <- sprintf("`%s` has %d rows and %d columns", what, nrow(matrix), ncol(matrix))
    refuse(found, "give it a row and a column for each node")
  }
  own <- network_nodes(rownames(matrix), colnames(matrix), dim(matrix), list(), what)
  # A symmetric matrix stores one half, and a pattern stores no values.
  entries <- Matrix::mat2triplet(methods::as(methods::as(matrix, "dMatrix"), "generalMatrix"))
  nodes <- labels_of("names", default(nodes, own))
  list(nodes = nodes, sources = entries$i, targets = entries$j, weights = entries$x, directed = TRUE)
}

graph_edges <- function(graph, what) {
  ends <- igraph::as_edgelist(graph, names = FALSE)
  weights <- default(igraph::edge_attr(graph, "weight"), rep(1, nrow(ends)))
  if (!is.numeric(weights)) {
    refuse(sprintf("the weights of `%s` are not numbers", what), "convert them, or delete the attribute")
  }
  list(
    nodes = labels_of(sprintf("V(%s)$name", what), vertex_names(graph)),
    sources = as.integer(ends[, 1]),
    targets = as.integer(ends[, 2]),
    weights = as.double(weights),
    directed = igraph::is_directed(graph)
  )
}

vertex_names <- function(graph) {
  default(igraph::vertex_attr(graph, "name"), seq_len(igraph::vcount(graph)))
}

# One graph is a table of edges if they have times.
graph_input <- function(graph, options) {
  facts <- igraph::edge_attr(graph)
  is_time <- tolower(names(facts)) %in% c("time", "timestamp", "date", "year", "month", "week", "day") |
    vapply(facts, inherits, NA, c("Date", "POSIXt"))
  if (is.null(options[["columns"]])) {
    if (!any(is_time)) return(list_input(list(graph), options))
    facts <- facts[is_time | names(facts) == "weight"]
  }
  ends <- igraph::as_edgelist(graph, names = FALSE)
  nodes <- vertex_names(graph)
  edges <- list2DF(c(list(source = nodes[ends[, 1]], target = nodes[ends[, 2]]), facts))
  if (is_set(options, "directed") && !igraph::is_directed(graph)) {
    edges <- rbind(edges, replace(edges, 1:2, edges[2:1]))
  }
  frame_input(edges, options)
}
