# One figure for each kind of result. The report has many more.

accent <- "#D55E00"
muted <- "grey45"

# Plots with these settings, unless the caller gave others.
draw <- function(x, y, given, ...) {
  do.call(graphics::plot, c(list(quote(x), quote(y)), utils::modifyList(list(...), given)))
}

# Values at the times with these indices, which count from 0. It gives the place of every time on the axis.
over_time <- function(result, index, values, given, ...) {
  times <- rendering(result)$times
  places <- if (is.factor(times)) seq_along(times) else times
  style <- list(xlab = "time", xlim = range(places), bty = "l", xaxt = if (is.factor(times)) "n" else "s")
  type <- if (anyDuplicated(index) > 0) "p" else "l"
  draw(places[index + 1], values, utils::modifyList(c(style, list(...)), given), type = type)
  if (is.factor(times)) graphics::axis(1, places, levels(times))
  places
}

plot.blockshift_search <- function(x, ...) {
  before <- graphics::par(mfrow = c(2, 1), mar = c(4, 4.5, 2, 1))
  on.exit(graphics::par(before))
  title <- sprintf("Changes: %d (p = %s)", nrow(x$change_points), format(x$p_value, digits = 2))
  places <- over_time(x, x$activity$index, x$activity$value, list(...), ylab = "activity", main = title)
  changes <- places[x$change_points$index + 1]
  graphics::abline(v = changes, col = accent, lwd = 2)
  odd <- x$activity[x$activity$index %in% x$outliers$index, ]
  graphics::points(places[odd$index + 1], odd$value, col = accent)
  limits <- range(0, x$scores, x$threshold)
  over_time(x, seq_along(x$scores), x$scores, list(), ylab = "score of a split", ylim = limits)
  graphics::abline(v = changes, col = accent, lwd = 2)
  graphics::abline(h = x$threshold, col = muted, lty = 2)
  invisible(x)
}

plot.blockshift_outliers <- function(x, ...) {
  title <- sprintf("Outliers: %d", nrow(x$outliers))
  places <- over_time(x, x$standings$index, x$standings$score, list(...), ylab = "score", main = title)
  odd <- x$standings[x$standings$index %in% x$outliers$index, ]
  graphics::points(places[odd$index + 1], odd$score, col = accent, pch = 19)
  invisible(x)
}

plot.blockshift_trend <- function(x, ...) {
  gap <- if (is.null(x$time_unit)) "gap in time" else paste("gap in", x$time_unit)
  title <- sprintf("Drift (p = %s)", format(x$p_value, digits = 2))
  draw(x$gaps$gap, x$gaps$distance, list(...), xlab = gap, ylab = "mean distance", main = title, bty = "l")
  graphics::abline(x$intercept, x$slope, col = accent, lwd = 2)
  invisible(x)
}

plot.blockshift_communities <- function(x, ...) {
  nodes <- unique(unlist(lapply(x$partitions$labels, names)))
  ids <- matrix(unlist(lapply(x$partitions$labels, function(own) own[nodes])), length(nodes))
  ranks <- do.call(order, asplit(ids, 2))
  style <- list(xlab = "time", ylab = "node", main = "Communities", axes = FALSE)
  colours <- list(col = grDevices::hcl.colors(max(ids, na.rm = TRUE) + 1, "Dark 3"))
  cells <- list(0:ncol(ids) + 0.5, 0:nrow(ids) + 0.5, t(ids[ranks, , drop = FALSE]))
  do.call(graphics::image, c(cells, utils::modifyList(c(style, colours), list(...))))
  graphics::axis(1, seq_len(ncol(ids)), x$partitions$time)
  graphics::axis(2, seq_along(nodes), nodes[ranks], las = 1, tick = FALSE, cex.axis = 0.6)
  invisible(x)
}

plot.blockshift_comparison <- function(x, ...) {
  if (is.null(x[["measured"]])) {
    bars <- structure(x$tests$effect, names = sprintf("%s\np = %.2g", x$tests$kind, x$tests$p_value))
    colours <- ifelse(x$tests$significant, accent, muted)
    style <- list(col = colours, ylab = "effect", main = paste(x$groups$name, collapse = " against "))
  } else {
    nodes <- utils::head(x$measured$nodes, 10)
    bars <- if (nrow(nodes) > 0) t(cbind(nodes$before, nodes$after)) else cbind(x$measured$activity)
    style <- list(
      beside = TRUE, names.arg = default(nodes[["name"]], "all nodes"), col = c(muted, accent),
      ylab = "activity", ylim = range(0, 1.3 * bars), legend.text = x$groups$name[c(1, nrow(x$groups))],
      args.legend = list(bty = "n"), main = "The nodes that differ most"
    )
  }
  do.call(graphics::barplot, c(list(bars, border = NA), utils::modifyList(style, list(...))))
  invisible(x)
}

plot.blockshift_inspection <- function(x, ...) {
  over_time(x, x$sizes$index, x$sizes$edges, list(...), ylab = "edges")
  invisible(x)
}
