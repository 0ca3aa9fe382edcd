result <- analyze(contacts)

test_that("the fields are those of the saved JSON", {
  skip_if_not_installed("jsonlite")
  json <- jsonlite::fromJSON(file.path(dirname(save_report(result, tempfile())), "result.json"))
  expect_named(result, names(json))
  plain <- c("verdict", "p_value", "times", "curve", "activity", "distances", "flows", "names")
  expect_equal(unclass(result)[plain], json[plain])
  columns <- c("index", "time", "p_value", "size")
  expect_equal(result$change_points[columns], json$change_points[columns])
  expect_equal(result$change_points$nodes[[1]], json$change_points$nodes[[1]])
})

test_that("no change is a data frame without rows", {
  steady <- analyze(contacts, from = as.Date("2024-03-04"), to = "2024-04-22")
  expect_s3_class(steady$change_points, "data.frame")
  expect_equal(c(nrow(steady$change_points), nrow(as.data.frame(steady))), c(0, 0))
})

test_that("tables have typed times", {
  expect_equal(as.data.frame(result)$time, as.Date(c("2024-03-04", "2024-04-29")))
  expect_equal(as.data.frame(detect(unname(stack)))$time, c(10, 18))
  sent <- as.POSIXct("2024-07-01 09:00", "America/New_York") + 3600 * 0:2
  hour <- as.difftime(1, units = "hours")
  hourly <- quietly(inspect(data.frame(time = sent, source = 1, target = 2), bin = hour))
  expect_equal(as.data.frame(hourly)$time, sent)
  expect_refusal(as.data.frame(result, table = "edges"), "choose among changes")
})

test_that("every kind of result prints, is summarised, plots and is saved", {
  stages <- factor(names(matrices), labels = paste("stage", LETTERS[1:24]), ordered = TRUE)
  results <- quietly(list(
    result, detect(unname(matrices), time = stages), outliers(contacts), trend(contacts), inspect(contacts),
    blockshift::communities(contacts), blockshift::communities(contacts, shared = TRUE),
    analyze(fixture("cohort.csv"), manifest = TRUE, samples = TRUE),
    blockshift::compare(fixture("cohort.csv"), manifest = TRUE, samples = TRUE),
    blockshift::compare(contacts, periods = list(as.Date(c("2024-01-01", "2024-02-26")), "2024-05"))
  ))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (own in results) {
    expect_output(print(own), paste(own$input$nodes, "nodes"))
    expect_output(print(summary(own)), "Tables for as.data.frame")
    expect_silent(plot(own, main = "A title"))
    expect_true(file.exists(save_report(own, tempfile())))
  }
})

test_that("a stored result keeps all but its report", {
  stored <- unserialize(serialize(result, NULL))
  expect_identical(capture.output(stored), capture.output(result))
  expect_identical(as.data.frame(stored), as.data.frame(result))
  expect_refusal(save_report(stored, tempfile()), "before saveRDS()")
})
