# Makes tests/fixtures/oracle/r_gsva.tsv, with GSVA 1.46. Gene g of sample s has the value below.
values <- outer(1:200, 1:6, function(g, s) sin(g * s + g^2 / 7))
dimnames(values) <- list(paste0("g", 1:200), paste0("s", 1:6))
sets <- list(first = paste0("g", 1:10), odd = paste0("g", seq(1, 199, 2)), pair = c("g7", "g90"))
scores <- GSVA::gsva(values, sets, method = "ssgsea", verbose = FALSE)
write.table(t(scores), "tests/fixtures/oracle/r_gsva.tsv", sep = "\t", quote = FALSE, col.names = NA)
