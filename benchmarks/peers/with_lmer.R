# Times lmerTest's fit and summary on the CSV file and formula given, and prints the median seconds of processor time.
suppressPackageStartupMessages(library(lmerTest))
arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[1])
once <- function() system.time(suppressWarnings(summary(lmer(as.formula(arguments[2]), d))))[["user.self"]]
cat(median(replicate(as.integer(arguments[3]), once())))
