# Data frames, whose columns get their roles as those of a file do.

frame_input <- function(x, options) {
  if (is_labelled_square(x, options) || (has_rows(options) && is_described(options))) {
    return(array_input(frame_matrix(x, options), options))
  }
  if (is_described(options)) {
    hint <- "choose them as in columns = c(time = \"sent\")"
    refuse("a data frame of edges has its own names and times", hint)
  }
  zones <- vapply(Filter(function(cells) inherits(cells, "POSIXt"), as.list(x)), zone_of, "")
  options <- with_time_order(options[setdiff(names(options), roles)])
  list(data = c(kind = "table", table_of(x, options)), options = options, zone = zones)
}

is_labelled_square <- function(x, options) {
  !has_rows(options) && nrow(x) == ncol(x) && has_row_names(x) && setequal(row.names(x), names(x))
}

# A column of times names the rows, and is no node.
frame_matrix <- function(x, options) {
  clock <- match(c("time", "timestamp", "date", "datetime"), tolower(names(x)), 0)
  if (!has_rows(options) || all(clock == 0)) {
    return(as.matrix(x))
  }
  values <- as.matrix(x[-clock])
  rownames(values) <- labels_of("time", x[[clock[clock > 0][[1]]]])
  values
}

table_of <- function(x, options) {
  columns <- Map(column_of, enc2utf8(names(x)), x, keeps_utc = rep(!is.null(options[["time_zone"]]), ncol(x)))
  if (has_rows(options) && has_row_names(x)) {
    columns <- c(list(column_of("", row.names(x))), columns)
  }
  list(columns = columns)
}

zone_of <- function(times) {
  zone <- c(attr(times, "tzone"), "")[[1]]
  if (nzchar(zone)) zone else Sys.getenv("TZ")
}

# Times with a clock are read on that of their own zone, unless `time_zone` chooses another.
column_of <- function(name, cells, keeps_utc = FALSE) {
  if (inherits(cells, "difftime")) cells <- as.double(cells, units = "secs")
  if (is.data.frame(cells) || NCOL(cells) > 1) {
    refuse(sprintf("the column \"%s\" of `x` has columns of its own", name), "drop it, or spread it out")
  }
  own <- if (is.factor(cells)) {
    list(kind = "factor", cells = unclass(cells), levels = level_labels(cells), ordered = is.ordered(cells))
  } else if (inherits(cells, "Date")) {
    list(kind = "dates", cells = as.double(cells))
  } else if (inherits(cells, "POSIXt")) {
    list(kind = "instants", cells = as.double(cells), zone = if (!keeps_utc) zone_of(cells))
  } else {
    plain_column(cells)
  }
  c(name = name, own)
}

level_labels <- function(cells) {
  enc2utf8(replace(levels(cells), is.na(levels(cells)), ""))
}

plain_column <- function(cells) {
  if (is.object(cells) || !(is.numeric(cells) || is.logical(cells))) {
    list(kind = "texts", cells = valid_text(spelled(cells)))
  } else if (is.integer(cells) && !anyNA(cells)) {
    list(kind = "integers", cells = cells)
  } else {
    list(kind = "numbers", cells = as.double(cells))
  }
}

valid_text <- function(text) {
  if (!all(validUTF8(text))) {
    found <- sprintf("row %d of `x` holds text that is not UTF-8", which(!validUTF8(text))[[1]])
    refuse(found, "name the file's encoding when you read it, or convert it with iconv()")
  }
  text
}
