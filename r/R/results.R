# What the jobs return: the fields of the command's JSON, with the rest kept out of sight.

time_columns <- c("time", "first", "last", "until", "from_time", "to_time")

new_result <- function(parts, class, zone) {
  about <- parts[[3]]
  rendering <- list2env(parent = emptyenv(), list(
    text = about$text,
    tables = parts[[2]],
    labels = about$labels,
    times = typed_times(about, zone),
    kept = parts[[4]]
  ))
  structure(parts[[1]], class = c(class, "blockshift_result"), rendering = rendering)
}

rendering <- function(x) {
  attr(x, "rendering")
}

# The times of a series as dates, numbers or an ordered factor.
typed_times <- function(about, zone) {
  labels <- about$labels
  are <- function(pattern) all(grepl(pattern, labels))
  numbers <- suppressWarnings(as.double(labels))
  times <- if (are("^\\d{4}-\\d\\d(-\\d\\d)?$")) {
    as.Date(substr(paste0(labels, "-01"), 1, 10), format = "%Y-%m-%d")
  } else if (are("^\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d(:[0-9.]+)?$")) {
    with_seconds <- sub("( \\d\\d:\\d\\d)$", "\\1:00", chartr("T", " ", labels))
    as.POSIXct(with_seconds, zone, format = "%Y-%m-%d %H:%M:%OS")
  } else if (identical(about$unit, "days") && !identical(numbers, about$positions)) {
    days_since_1970(about$positions, zone)
  } else {
    numbers
  }
  if (anyNA(times)) factor(labels, unique(labels), ordered = TRUE) else times
}

days_since_1970 <- function(days, zone) {
  if (all(days %% 1 == 0)) .Date(days) else .POSIXct(round(days * 86400, 3), zone)
}

print.blockshift_result <- function(x, ...) {
  cat(trimws(rendering(x)$text, "right"), "\n", sep = "")
  invisible(x)
}

summary.blockshift_result <- function(object, ...) {
  own <- rendering(object)
  parts <- list(text = own$text, table = as.data.frame(object), rows = vapply(own$tables, nrow, 0L))
  structure(parts, class = "summary.blockshift_result")
}

print.summary.blockshift_result <- function(x, rows = 10, ...) {
  cat(trimws(x$text, "right"), "\n", sep = "")
  if (nrow(x$table) > 0) {
    cat(sprintf("\n%s (%d of %d rows):\n", names(x$rows)[[1]], min(rows, nrow(x$table)), nrow(x$table)))
    print(utils::head(x$table, rows), digits = 3, row.names = FALSE)
  }
  tables <- toString(sprintf("%s (%d)", names(x$rows), x$rows))
  writeLines(c("", strwrap(paste("Tables for as.data.frame(), with their rows:", tables))))
  invisible(x)
}

# nolint start: object_name_linter. The generic names these arguments.
as.data.frame.blockshift_result <- function(x, row.names = NULL, optional = FALSE, ..., table = NULL) {
  own <- rendering(x)
  if (is.character(row.names) && length(row.names) == 1 && row.names %in% names(own$tables)) {
    refuse("the second argument is `row.names`", sprintf("write table = \"%s\"", row.names))
  }
  table <- default(table, names(own$tables)[[1]])
  if (!isTRUE(table %in% names(own$tables))) {
    hint <- paste("choose among", toString(names(own$tables)))
    refuse(sprintf("there is no table \"%s\"", toString(table)), hint)
  }
  as.data.frame(typed_table(own$tables[[table]], own), row.names = row.names)
}
# nolint end

typed_table <- function(frame, own) {
  names(frame) <- gsub("[ -]", "_", sub("^95% ", "", names(frame)))
  for (name in intersect(names(frame), time_columns)) {
    places <- match(frame[[name]], own$labels)
    if (!anyNA(places)) frame[[name]] <- own$times[places]
  }
  frame
}

save_report <- function(result, folder) {
  if (!inherits(result, "blockshift_result")) {
    refuse("`result` is no result of Blockshift", "give what analyze() or another job returned")
  }
  if (!is.character(folder) || length(folder) != 1 || is.na(folder)) {
    refuse("`folder` is not one path", "give one, such as \"report\"")
  }
  kept <- rendering(result)$kept
  if (identical(kept, methods::new("externalptr"))) {
    hint <- "save the report before saveRDS(), or run the job again"
    refuse("`result` was stored or sent, and has lost the networks that the report is drawn from", hint)
  }
  .Call(C_save, kept, enc2utf8(path.expand(folder)), progress_display(FALSE)$tick)
  invisible(file.path(folder, "report.html"))
}
