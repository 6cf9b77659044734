# Writes the reference values of test_values.py: Rscript reference.R, in this folder.
suppressMessages(library(DESeq2))
set.seed(1)

group <- factor(rep(0:1, each = 8))
means <- matrix(2^rnorm(200, 7, 2), 200, 16)
means[1:30, group == 1] <- 8 * means[1:30, group == 1]
means <- sweep(means, 2, exp(rnorm(16, 0, 0.5)), "*")
counts <- matrix(rnbinom(length(means), mu = means, size = 15), 200,
                 dimnames = list(paste0("G", 1:200), paste0("S", 1:16)))
fit <- DESeq(DESeqDataSetFromMatrix(counts, data.frame(group), ~group), quiet = TRUE)

save <- function(table, name) {
  write.table(table, file.path("../fixtures/oracle", name), sep = "\t", quote = FALSE, col.names = NA)
}
save(counts, "r_deseq2.counts.tsv")
save(data.frame(size_factor = signif(sizeFactors(fit), 8)), "r_deseq2.samples.tsv")
save(signif(as.data.frame(results(fit))[c("log2FoldChange", "padj")], 4), "r_deseq2.genes.tsv")
