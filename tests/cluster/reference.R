# Writes tests/fixtures/oracle/r_algorithms.tsv: Rscript reference.R, from this folder.
suppressMessages({
  library(cluster)
  library(NMF)
})
set.seed(1)
groups <- rep(1:3, c(16, 13, 11))
values <- round(matrix(rexp(40 * 60), 40) + 2 * outer(groups, 1:60 %% 4, "=="), 3)
write.table(values, "../fixtures/oracle/r_algorithms.data.tsv", sep = "\t", col.names = NA, quote = FALSE)

answers <- list(diana_heights = c(sort(diana(values)$height), 0))
for (k in 2:6) {
  answers[[paste0("diana", k)]] <- cutree(as.hclust(diana(values)), k)
  answers[[paste0("pam", k)]] <- pam(values, k)$clustering
  answers[[paste0("pam_cost", k)]] <- pam(values, k)$objective[["swap"]]
}
answers$nmf3 <- as.integer(predict(nmf(t(values), 3, seed = 1)))
near <- exp(-as.matrix(dist(values)) / 10)
answers$cophenetic <- cophcor(near)
write.table(answers, "../fixtures/oracle/r_algorithms.tsv", sep = "\t", col.names = NA, quote = FALSE)
