# What happens while the compiled code works: Ctrl-C is heard, and progress is shown.

# Quick runs show no progress.
patience_seconds <- 0.5

progress_display <- function(progress) {
  if (!is.function(progress) && !isTRUE(progress) && !isFALSE(progress)) {
    refuse("`progress` is neither a flag nor a function", "give TRUE, FALSE or function(stage, done, total)")
  }
  line <- progress_line()
  tick <- function(now) {
    # R looks for an interrupt when it sleeps.
    Sys.sleep(0)
    if (!is.null(now) && is.function(progress)) {
      progress(now$stage, now$done, now$total)
    } else if (!is.null(now) && progress) {
      line$show(now)
    }
  }
  list(tick = tick, clear = line$clear)
}

progress_line <- function() {
  start <- proc.time()[["elapsed"]]
  width <- 0
  has_warned <- FALSE
  clear <- function() {
    if (width > 0) message("\r", strrep(" ", width), "\r", appendLF = FALSE)
    width <<- 0
  }
  show <- function(now) {
    if (!is.null(now$warning) && !has_warned) {
      clear()
      message("note: ", now$warning)
      has_warned <<- TRUE
    }
    if (proc.time()[["elapsed"]] - start > patience_seconds) {
      text <- formatC(sprintf("%s %.0f/%.0f %s", now$stage, now$done, now$total, now$left), width = -width)
      width <<- nchar(text)
      message("\r", text, appendLF = FALSE)
    }
  }
  list(show = show, clear = clear)
}
