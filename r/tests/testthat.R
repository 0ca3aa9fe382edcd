testthat::test_check("blockshift")
