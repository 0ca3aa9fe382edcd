# One function for each of the command's jobs.

analyze <- function(x, ..., progress = interactive()) {
  perform("analyze", x, list(...), progress, c("blockshift_analysis", "blockshift_search"))
}

detect <- function(x, ..., progress = interactive()) {
  perform("detect", x, list(...), progress, c("blockshift_detection", "blockshift_search"))
}

outliers <- function(x, ..., progress = interactive()) {
  perform("outliers", x, list(...), progress, "blockshift_outliers")
}

trend <- function(x, ..., progress = interactive()) {
  perform("trend", x, list(...), progress, "blockshift_trend")
}

communities <- function(x, ..., truth = NULL, progress = interactive()) {
  perform("communities", x, list(..., truth = truth), progress, "blockshift_communities")
}

compare <- function(x, ..., periods = NULL, progress = interactive()) {
  spans <- vapply(as.list(periods), function(ends) paste(spelled(ends), collapse = ".."), "")
  perform("compare", x, list(..., periods = unname(spans)), progress, "blockshift_comparison")
}

inspect <- function(x, ..., progress = interactive()) {
  perform("inspect", x, list(...), progress, "blockshift_inspection")
}

perform <- function(job, x, options, progress, class) {
  check_names(options)
  input <- as_input(x, options)
  display <- progress_display(progress)
  on.exit(display$clear())
  parts <- .Call(C_perform, job, plain_options(input$options), input$data, display$tick)
  display$clear()
  result <- new_result(parts, class, c(options[["time_zone"]], input$zone, "UTC")[[1]])
  for (text in parts[[3]]$notes) {
    warning(warningCondition(text, class = "blockshift_note"))
  }
  result
}

# The compiled code calls this too.
refuse <- function(found, hint = NULL) {
  stop(errorCondition(paste(c(found, hint), collapse = "\nhint: "), class = "blockshift_error"))
}

option_help <- function(job) {
  unlist(.Call(C_describe, job))
}
