# One timed piece of work by an R peer; see contenders.py.
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[2])
values <- as.matrix(read.table("values.tsv"))
labels <- as.matrix(read.table("labels.tsv")) + 1
packages <- switch(arguments[1],
  gene_sets = "GSVA",
  programs = "WGCNA",
  c("cluster", "fpc", "ConsensusClusterPlus")
)
for (package in packages) suppressMessages(library(package, character.only = TRUE))
pdf(NULL)

consensus <- function(algorithm) {
  ConsensusClusterPlus(t(values),
    maxK = 10, reps = 100, pItem = 0.8, clusterAlg = algorithm,
    distance = "euclidean", seed = 1
  )[[length(unique(labels[1, ]))]]$consensusMatrix
}

work <- list(
  fpc = function() {
    distances <- dist(values)
    t(apply(labels, 1, function(partition) {
      stats <- cluster.stats(distances, partition,
        G2 = TRUE, G3 = TRUE, silhouette = FALSE, wgap = FALSE, sepindex = FALSE
      )
      c(stats$g3, stats$g2)
    }))
  },
  consensus_hc = function() consensus("hc"),
  consensus_km = function() consensus("km"),
  consensus_pam = function() consensus("pam"),
  consensus_nmf = function() {
    suppressMessages(library(NMF))
    amounts <- t(values) - apply(values, 2, min)
    fits <- lapply(2:6, function(k) NMF::nmf(amounts, k, nrun = 10, seed = 1, .pbackend = "seq"))
    NMF::consensus(fits[[length(unique(labels[1, ])) - 1]])
  },
  gene_sets = function() {
    sets <- lapply(seq_len(nrow(labels)), function(set) colnames(values)[labels[set, ]])
    t(gsva(t(values), setNames(sets, seq_along(sets)), method = "ssgsea", verbose = FALSE))
  },
  programs = function() {
    as.matrix(blockwiseModules(values, maxBlockSize = ncol(values), randomSeed = 1)$MEs)
  },
  gap = function() {
    set.seed(1)
    table <- clusGap(values, kmeans, K.max = 10, B = 20, d.power = 2, verbose = FALSE)$Tab
    maxSE(table[, "gap"], table[, "SE.sim"])
  }
)[[arguments[1]]]

seconds <- system.time(answer <- work())[["elapsed"]]
cat(seconds, file = "seconds.txt")
write.table(answer, "answer.tsv", row.names = FALSE, col.names = FALSE)
