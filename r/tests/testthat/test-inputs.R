from_file <- findings(analyze(fixture("contacts.csv")))

test_that("the planted changes are found", {
  expect_equal(from_file$change_points$time, c("2024-03-04", "2024-04-29"))
})

test_that("every kind of column gives the result of the file", {
  expect_identical(findings(analyze(contacts)), from_file)
  mixed <- with(contacts, data.frame(
    sent = as.POSIXct(format(time), "Asia/Tokyo"), a = factor(source), b = as.character(target)
  ))
  roles <- c(time = "sent", source = "a", target = "b")
  expect_identical(findings(analyze(mixed, columns = roles)), from_file)
  expect_identical(findings(analyze(contacts[rev(seq_len(nrow(contacts))), ])), from_file)
})

test_that("arrays and lists of matrices give the result of the file", {
  expect_identical(findings(analyze(stack)), from_file)
  expect_identical(findings(analyze(aperm(stack, c(3, 1, 2)))), from_file)
  expect_identical(findings(analyze(matrices)), from_file)
  expect_identical(findings(analyze(unname(stack), names = people, time = unique(contacts$time))), from_file)
})

test_that("sparse matrices give the result of the file, however they are stored", {
  skip_if_not_installed("Matrix")
  sparse <- lapply(matrices, Matrix::Matrix, sparse = TRUE)
  expect_s4_class(sparse[[1]], "symmetricMatrix")
  expect_identical(findings(analyze(sparse)), from_file)
  expect_identical(findings(analyze(lapply(sparse, methods::as, "nMatrix"))), from_file)
  expect_identical(findings(analyze(c(sparse[1:5], matrices[-(1:5)]))), from_file)
})

test_that("graphs give the result of the file", {
  skip_if_not_installed("igraph")
  graph <- function(edges) igraph::graph_from_data_frame(edges, directed = FALSE)
  expect_identical(findings(analyze(lapply(split(contacts[2:3], contacts$time), graph))), from_file)
  expect_identical(findings(analyze(graph(read.csv(fixture("contacts.csv"))[c(2, 3, 1)]))), from_file)
})

test_that("nodes and times without names count from 1, and time is last in a cube", {
  cube <- array(0, c(3, 3, 3))
  cube[1, 2, ] <- 1
  cube[2, 3, 3] <- 1
  for (x in list(cube, asplit(cube, 3)[1:3])) {
    read <- quietly(inspect(if (is.list(x)) lapply(x, identity) else x, directed = TRUE))
    expect_equal(read$names, c("1", "2", "3"))
    expect_equal(read$sizes[c("time", "edges")], data.frame(time = c("1", "2", "3"), edges = c(1, 1, 2)))
  }
  expect_equal(quietly(inspect(matrix(1:12, 2), vectorised = TRUE))$names, c("1", "2", "3", "4"))
})

test_that("instants are binned on their own clock, unless another is named", {
  sent <- as.POSIXct(c("2024-03-30 00:30", "2024-03-31 23:30", "2024-04-01 00:30"), "Europe/Paris")
  days <- function(...) quietly(inspect(data.frame(time = sent, source = "a", target = "b"), bin = "1d", ...))
  expect_equal(days()$sizes$time, format(sent, "%F"))
  expect_equal(days(time_zone = "UTC")$sizes$time, unique(format(sent, "%F", tz = "UTC")))
})

test_that("names keep their spelling", {
  names <- c(iconv("Zo\u00eb", "UTF-8", "latin1"), "Zo\u00eb", "\u674e")
  expect_setequal(inspect(data.frame(time = 1:3, source = names, target = "x"))$names, c(names[-1], "x"))
  ids <- data.frame(time = 1:2, source = c(1e5, 2), target = 3e9)
  expect_equal(inspect(ids)$names[-1], c("100000", "3000000000"))
})

test_that("an ordered factor orders the times", {
  stages <- factor(c("adult", "larva", "embryo"), c("embryo", "larva", "adult"), ordered = TRUE)
  expect_equal(quietly(inspect(data.frame(time = stages, source = 1, target = 2)))$sizes$time, levels(stages))
  expect_equal(quietly(inspect(unname(matrices[1:3]), time = stages))$sizes$time, levels(stages))
})

table <- read.csv(fixture("expression.csv"), check.names = FALSE)
genes <- as.matrix(table[-1], rownames.force = FALSE)
by_age <- findings(analyze(fixture("expression.csv"), samples = TRUE))
design <- data.frame(time = table$time, row.names = paste0("s", seq_len(nrow(table))))
named_genes <- structure(genes, dimnames = list(row.names(design), colnames(genes)))

test_that("samples give the result of their file", {
  expect_identical(findings(analyze(table, samples = TRUE)), by_age)
  expect_identical(findings(analyze(genes, samples = TRUE, time = table$time)), by_age)
  expect_identical(findings(analyze(t(genes), samples = TRUE, transpose = TRUE, time = table$time)), by_age)
  expect_identical(findings(analyze(genes, design = table["time"])), by_age)
  expect_identical(findings(analyze(named_genes, design = design[rev(row.names(design)), , FALSE])), by_age)
})

test_that("a SummarizedExperiment gives the result of the file", {
  skip_if_not_installed("SummarizedExperiment")
  assays <- list(zeros = 0 * t(named_genes), logs = t(named_genes))
  experiment <- SummarizedExperiment::SummarizedExperiment(assays, colData = design)
  expect_identical(findings(analyze(experiment, variable = "logs")), by_age)
  expect_identical(findings(analyze(experiment, variable = 2)), by_age)
  expect_refusal(analyze(experiment, variable = "counts"), "one of zeros, logs")
})

test_that("a list of scans gives the result of their manifest", {
  cohort <- read.csv(fixture("cohort.csv"))
  scans <- lapply(fixture(cohort$file), read.csv, check.names = FALSE)
  adjusted <- function(...) findings(blockshift::compare(..., samples = TRUE, adjust = "motion"))
  expected <- adjusted(fixture("cohort.csv"), manifest = TRUE)
  by_vectors <- with(cohort, blockshift::compare(
    scans, samples = TRUE, time = time, subject = subject, group = group, adjust = list(motion = motion)
  ))
  expect_identical(findings(by_vectors), expected)
  mixed <- c(list(as.matrix(scans[[1]][-1])), scans[-1])
  expect_named(mixed[[2]][1], "time")
  expect_equal(quietly(inspect(mixed, samples = TRUE))$names, colnames(mixed[[1]]))
  named <- structure(lapply(scans, function(scan) as.matrix(scan[-1])), names = cohort$file)
  expect_identical(adjusted(named, design = cohort), expected)
})

test_that("known communities may be a file, a data frame or a named vector", {
  score <- function(truth) blockshift::communities(contacts, to = "2024-01-22", truth = truth)$truth
  truth <- read.csv(fixture("contacts-truth.csv"))
  expect_gt(score(fixture("contacts-truth.csv"))$ari, 0.9)
  expect_identical(score(truth), score(fixture("contacts-truth.csv")))
  expect_identical(score(with(truth[1:80, ], structure(community, names = node))), score(truth))
})
