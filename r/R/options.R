# Options as the plain values that JSON has. They are looked up with [[, since $ takes `time` for `time_zone`.

file_options <- c("conditions", "design", "groups", "names", "truth")

check_names <- function(options) {
  given <- names(options)
  if (length(options) > 0 && (is.null(given) || !all(nzchar(given)))) {
    refuse("an option has no name", "write each as in bin = \"1w\"")
  }
  if (anyDuplicated(given) > 0) {
    refuse(sprintf("`%s` is given twice", given[duplicated(given)][[1]]), "give it once")
  }
}

plain_options <- function(options) {
  plain <- Map(plain_option, names(options), options)
  structure(plain, names = as.character(names(options)))
}

plain_option <- function(name, value) {
  if (length(value) == 0) {
    NULL
  } else if (name %in% file_options) {
    file_or_rows(name, value)
  } else if (name == "columns" && !is.null(names(value))) {
    plain_value(name, as.list(value))
  } else if (name == "bin" && inherits(value, "difftime")) {
    period(value)
  } else {
    plain_value(name, value)
  }
}

plain_value <- function(name, value) {
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (!(is.atomic(value) || is.list(value)) || anyNA(value)) {
    refuse(sprintf("`%s` is missing, or is no number, text or flag", name), "give NULL for the default")
  }
  if (is.list(value)) {
    lapply(value, plain_value, name = name)
  } else if (is.object(value) || is.character(value)) {
    spelled(value)
  } else {
    as.vector(value)
  }
}

period <- function(span) {
  paste0(as.double(span), c(secs = "s", mins = "m", hours = "h", days = "d", weeks = "w")[[units(span)]])
}

file_or_rows <- function(name, value) {
  if (is.character(value) && length(value) == 1 && is.null(names(value))) {
    return(enc2utf8(path.expand(value)))
  }
  if (name %in% c("groups", "truth")) value <- by_node(value)
  if (!is.data.frame(value) || name == "names") {
    refuse(sprintf("`%s` cannot be this %s here", name, class(value)[[1]]), "see ?blockshift_data")
  }
  rows(value, if (name == "design") "the id" else "node")
}

by_node <- function(value) {
  is_named <- is.atomic(value) && !is.null(names(value))
  if (is_named) data.frame(node = names(value), group = spelled(value)) else value
}

# The header and the cells of a table. Row names that are text come first, under the name `id`.
rows <- function(table, id) {
  columns <- lapply(table, spelled)
  if (has_row_names(table) && !id %in% names(table)) {
    columns <- c(structure(list(enc2utf8(row.names(table))), names = id), columns)
  }
  cells <- rbind(enc2utf8(names(columns)), do.call(cbind, unname(columns)))
  cells[is.na(cells)] <- ""
  lapply(seq_len(nrow(cells)), function(row) as.list(cells[row, ]))
}

has_row_names <- function(table) {
  is.character(.row_names_info(table, 0L))
}

# Each value as a file would spell it: durations in seconds, and no number with an exponent.
spelled <- function(values) {
  if (inherits(values, "difftime")) values <- as.double(values, units = "secs")
  if (inherits(values, "AsIs")) oldClass(values) <- setdiff(oldClass(values), "AsIs")
  text <- if (inherits(values, c("Date", "POSIXt"))) {
    format(values)
  } else if (is.list(values)) {
    vapply(values, function(items) paste(spelled(unlist(items)), collapse = ";"), "")
  } else if (is.double(values) && !is.object(values)) {
    replace(formatC(as.vector(values), digits = 15, format = "fg", width = 1), is.na(values), NA)
  } else {
    as.character(values)
  }
  enc2utf8(unname(text))
}

labels_of <- function(name, values) {
  if (is.null(values)) {
    return(NULL)
  }
  text <- spelled(values)
  if (anyNA(text)) {
    found <- sprintf("entry %d of `%s` is missing", which(is.na(text))[[1]], name)
    refuse(found, "fill it in, or leave out what it describes")
  }
  text
}
