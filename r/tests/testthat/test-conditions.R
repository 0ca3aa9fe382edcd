test_that("errors name R's arguments", {
  expect_refusal(detect(contacts, min_segmnt = 3), "did you mean `min_segment`?")
  expect_refusal(detect(contacts, k = 2.5), "for `k`: expected a whole number")
  expect_refusal(detect(contacts, level = Inf), "for `level`: expected a number")
  expect_refusal(detect(contacts, permutations = 3), "use permutations = 19 or more")
  expect_refusal(detect(contacts, correlation = "spearman"), "add samples = TRUE")
  expect_refusal(detect(contacts, threads = 0), "`threads` is 0")
  expect_refusal(detect(contacts, bin = NA), "`bin` is missing")
  expect_refusal(detect(contacts, "1w"), "an option has no name")
  expect_refusal(detect(contacts, k = 2, k = 3), "`k` is given twice")
})

test_that("errors say where the data are at fault, counting from 1", {
  expect_refusal(inspect(transform(contacts, time = replace(time, 7, NA))), "row 7: the time is missing")
  expect_refusal(inspect(list(diag(3), matrix(Inf, 3, 3))), "x[[2]]")
  expect_refusal(inspect(list(diag(3), "text")), "`x[[2]]` holds character")
  expect_refusal(inspect(stack[80:1, , ]), "different names")
  expect_refusal(inspect(matrices, time = c(1:23, NA)), "entry 24 of `time`")
  expect_refusal(inspect(contacts, time = "time"), "columns = c(time")
  expect_refusal(inspect(contacts[0, ]), "no rows")
  expect_refusal(inspect(42), "`x` is of class numeric")
  expect_refusal(inspect("absent.csv"), "absent.csv: No such file")
})

test_that("notes are warnings", {
  expect_warning(inspect(cbind(contacts, room = "hall")), "leaving out room", class = "blockshift_note")
})

endless <- function(...) {
  path <- system.file("extdata", "contacts.csv", package = "blockshift")
  detect(path, method = "lrt", permutations = 1e6, no_early_stop = TRUE, threads = 1, ...)
}

test_that("an interrupt ends a run", {
  press_ctrl_c <- function(stage, done, total) tools::pskill(Sys.getpid(), tools::SIGINT)
  expect_s3_class(tryCatch(endless(progress = press_ctrl_c), interrupt = identity), "interrupt")
})

test_that("progress is shown, or told to a function whose own errors pass through", {
  shown <- character()
  note <- function(line) {
    shown <<- c(shown, conditionMessage(line))
    if (grepl("/", conditionMessage(line))) stop("enough") else invokeRestart("muffleMessage")
  }
  expect_error(withCallingHandlers(endless(progress = TRUE), message = note), "enough")
  expect_match(shown, "permuting \\d+/1000000", all = FALSE)
  expect_error(endless(progress = function(...) stop("enough")), "enough", class = "simpleError")
})
