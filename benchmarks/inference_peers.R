# Rscript inference_peers.R DATA SCORES glasso
# Rscript inference_peers.R DATA SCORES rjmcmc|bdmcmc STEPS SEED
# Writes a matrix of scores, and prints the seconds that the method took.
arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.delim(arguments[1], header = FALSE))
method <- arguments[3]
suppressMessages(loadNamespace(if (method == "glasso") "huge" else "BDgraph"))

seconds <- system.time(
  if (method == "glasso") {
    # A pair scores by how many penalties on the path let it in.
    path <- huge::huge(data, method = "glasso", nlambda = 30, verbose = FALSE)$path
    scores <- as.matrix(Reduce(`+`, path))
  } else {
    set.seed(as.integer(arguments[5]))
    fit <- BDgraph::bdgraph.mpl(
      data,
      algorithm = method, iter = as.numeric(arguments[4]), jump = 1, cores = 1, verbose = FALSE
    )
    scores <- as.matrix(fit$p_links)
  }
)[["elapsed"]]
write.table(scores, arguments[2], row.names = FALSE, col.names = FALSE)
cat("\n", seconds, "\n")
