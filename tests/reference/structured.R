# Writes structured.json beside this file: nlme's numbers for errors with a structure. Run from the top folder.
# All data are simulated here.
suppressPackageStartupMessages({ library(jsonlite); library(nlme) })
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(2000)

d <- expand.grid(t = 1:12, side = c("l", "r"), unit = paste0("u", 1:9), stringsAsFactors = FALSE)
n <- nrow(d)
d <- transform(d, limb = paste(unit, side), turn = seq_len(n), x = runif(n, 1, 9), w = runif(n, 0.5, 4),
               g = sample(c("ash", "elm", "oak"), n, TRUE))
effect <- function(group, sd) rnorm(n, 0, sd)[as.integer(factor(group))]
carried <- function(rho) ave(rnorm(n), d$limb, FUN = function(shocks) stats::filter(shocks, rho, "recursive"))
d$hour <- d$t + round(runif(n, 0, 0.8), 2)
d$y <- 20 + d$x + (d$g == "oak") + effect(d$unit, 3) + effect(d$limb, 2) + effect(d$limb, 0.5) * d$x +
  carried(0.6) * c(ash = 1, elm = 2, oak = 0.7)[d$g]
d$zigzag <- d$x + carried(-0.5)
numeric <- sapply(d, is.double)
d[numeric] <- lapply(d[numeric], round, 3)
d <- d[sample(n, 185), ]  # Shuffled, and with gaps in time.

describe <- function(model, fixed, random = NULL, ...) {
  fit_by <- function(method) {
    if (is.null(random)) gls(fixed, d, method = method, ...)
    else lme(fixed, d, random, method = method, control = lmeControl(msMaxIter = 500, msMaxEval = 2000), ...)
  }
  fit <- fit_by("REML")
  table <- summary(fit)$tTable
  parts <- fit$modelStruct
  ratios <- if (!is.null(model$variance_by)) {
    coef(if (is.null(model$weights)) parts$varStruct else parts$varStruct[[1]], FALSE, allCoef = TRUE)
  }
  bounds <- intervals(fit, which = "var-cov")
  sds <- lapply(unname(bounds$reStruct), function(lines) lines[startsWith(rownames(lines), "sd"), ])
  list(
    model = model,
    fit = c(
      list(log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit),
           coefficients = lapply(rownames(table), function(term) c(
             list(term = term, estimate = table[term, "Value"], std_error = table[term, "Std.Error"]),
             if (is.null(random)) list(p_value = table[term, "p-value"])))),
      if (is.null(random)) list(bic = BIC(fit)),
      if (is.null(ratios)) list(sigma = sigma(fit))
      else list(residual_sds = lapply(names(ratios), function(l) list(level = l, sd = sigma(fit) * ratios[[l]]))),
      if (!is.null(model$correlation)) list(autocorrelation = list(estimate = unname(coef(parts$corStruct, FALSE))))
    ),
    sd_intervals = I(sort(as.numeric(unlist(sds)))),
    ml_log_likelihood = as.numeric(logLik(fit_by("ML"))),
    fitted = head(as.numeric(fitted(fit)), 8)
  )
}

by_g <- varIdent(form = ~ 1 | g)
in_limbs <- corAR1(0.3, ~ t | limb)
ar1 <- list(correlation = "ar1", order_by = "t")
cases <- list(
  variances = describe(list(formula = "y ~ x + g", variance_by = "g"), y ~ x + g, weights = by_g),
  weighted = describe(list(formula = "y ~ 0 + g + x", variance_by = "g", weights = "w"), y ~ 0 + g + x,
                      weights = varComb(by_g, varFixed(~ I(1 / w)))),
  one_series = describe(list(formula = "y ~ x + g", correlation = "ar1", order_by = "turn"), y ~ x + g,
                        correlation = corAR1(0.3, ~ turn)),
  negative = describe(c(formula = "zigzag ~ x", ar1, cluster_by = "limb"), zigzag ~ x, correlation = in_limbs),
  both = describe(c(formula = "y ~ x + g", ar1, cluster_by = "limb", variance_by = "g"), y ~ x + g,
                  correlation = in_limbs, weights = by_g),
  mixed_plain = describe(list(formula = "y ~ x + g + (x | limb)"), y ~ x + g, ~ x | limb),
  mixed_variances = describe(list(formula = "y ~ x + g + (1 | limb)", variance_by = "g"), y ~ x + g, ~ 1 | limb,
                             weights = by_g),
  mixed_both = describe(c(formula = "y ~ x + g + (x | limb)", ar1, variance_by = "g"), y ~ x + g, ~ x | limb,
                        correlation = in_limbs, weights = by_g),
  nested = describe(c(formula = "y ~ x + g + (1 | unit/side)", ar1), y ~ x + g, ~ 1 | unit / side,
                    correlation = corAR1(0.3, ~ t | unit / side)),
  uneven_times = describe(list(formula = "y ~ x + g", correlation = "ar1", order_by = "hour", cluster_by = "limb"),
                          y ~ x + g, correlation = corCAR1(0.3, ~ hour | limb))
)
write_json(list(data = as.list(d), cases = cases), "tests/reference/structured.json", auto_unbox = TRUE, digits = 9)
