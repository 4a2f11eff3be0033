# Times lmerTest's fit and summary, or glmer's, on the CSV file and formula given. Prints the median processor seconds.
suppressPackageStartupMessages(library(lmerTest))
arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[1])
formula <- as.formula(arguments[2])
fit <- function() if (arguments[4] == "gaussian") lmer(formula, d) else glmer(formula, d, arguments[4])
once <- function() system.time(suppressWarnings(summary(fit())))[["user.self"]]
cat(median(replicate(as.integer(arguments[3]), once())))
