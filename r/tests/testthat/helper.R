fixture <- function(name) system.file("extdata", name, package = "blockshift")

contacts <- transform(read.csv(fixture("contacts.csv")), time = as.Date(time))
people <- as.character(0:79)
stack <- unclass(with(contacts, table(factor(source, people), factor(target, people), format(time))))
stack <- stack + aperm(stack, c(2, 1, 3))
matrices <- lapply(asplit(stack, 3), identity)

quietly <- function(result) suppressWarnings(result, classes = "blockshift_note")

# All that a result says, but for how its input was read.
findings <- function(result) {
  result <- quietly(result)
  unclass(result)[names(result) != "input"]
}

expect_refusal <- function(call, words) {
  testthat::expect_error(quietly(call), words, fixed = TRUE, class = "blockshift_error")
}
