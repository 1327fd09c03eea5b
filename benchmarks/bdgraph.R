# Rscript bdgraph.R DATA SCORES SEED [STEPS]
# Runs bdgraph.mpl with its defaults or, given STEPS, one flip of an edge a step on one core.
# Writes the matrix of probabilities, and prints the method's seconds and the peak megabytes.
arguments <- commandArgs(trailingOnly = TRUE)
options <- list(data = as.matrix(read.delim(arguments[1], header = FALSE)), verbose = FALSE)
if (length(arguments) > 3) {
  options <- c(options, algorithm = "rjmcmc", iter = as.numeric(arguments[4]), jump = 1, cores = 1)
}
suppressMessages(loadNamespace("BDgraph"))
set.seed(as.integer(arguments[3]))
seconds <- system.time(fit <- do.call(BDgraph::bdgraph.mpl, options))[["elapsed"]]
peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
write.table(as.matrix(fit$p_links), arguments[2], row.names = FALSE, col.names = FALSE)
cat("\n", seconds, as.numeric(gsub("[^0-9]", "", peak)) * 1024 / 1e6, "\n")
