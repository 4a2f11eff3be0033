# Writes zeros.json beside this file, which holds two-part models to R's numbers without R installed.
# Run from the top folder. Needs pscl, sandwich and jsonlite. All data are simulated here.
suppressPackageStartupMessages({library(jsonlite); library(pscl); library(sandwich)})
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(20270102)

n <- 240
d <- data.frame(x = round(runif(n, 0, 2), 2), z = round(rnorm(n), 2), g = sample(c("ash", "elm", "oak"), n, TRUE),
                exposure = round(runif(n, 1, 4), 1), times = sample(3, n, TRUE), site = sample(20, n, TRUE))
signal <- with(d, 0.7 * x + 0.4 * (g == "oak"))
kept <- with(d, rbinom(n, 1, plogis(1.2 - 0.6 * x + 0.8 * z)))
d$visits <- kept * rnbinom(n, mu = d$exposure * exp(signal), size = 3)
d$cost <- kept * round(rgamma(n, 4, 4) * exp(3 + signal), 2)

first <- function(values) I(unname(head(values, 8)))
rows_of <- function(table) lapply(rownames(table), function(term) {
  list(term = term, estimate = table[term, 1], std_error = table[term, 2])
})
described <- function(main, zero, log_likelihood, parameters) list(
  coefficients = rows_of(main), zero_coefficients = rows_of(zero), log_likelihood = log_likelihood,
  aic = 2 * (parameters - log_likelihood)
)

# The average slope of x and the contrast of oak with ash, by the delta method over every parameter.
effects_of <- function(mean_at, parameters, covariance) {
  both <- function(p) c(
    mean(mean_at(p, transform(d, x = x + 1e-4)) - mean_at(p, transform(d, x = x - 1e-4))) / 2e-4,
    mean(mean_at(p, transform(d, g = "oak")) - mean_at(p, transform(d, g = "ash")))
  )
  jacobian <- sapply(seq_along(parameters), function(j) {
    step <- 1e-3 * sqrt(covariance[j, j]) * (seq_along(parameters) == j)
    (both(parameters + step) - both(parameters - step)) / (2 * step[j])
  })
  list(estimates = both(parameters), errors = sqrt(diag(jacobian %*% covariance %*% t(jacobian))))
}
side_by_side <- function(a, b) rbind(cbind(a, matrix(0, nrow(a), ncol(b))), cbind(matrix(0, nrow(b), ncol(a)), b))

counts <- function(family, zeros, right, zero_right, weights = NULL) {
  model <- list(formula = paste("visits ~", right), family = family, zeros = zeros)
  if (zero_right != right) model$zero_formula <- paste("~", zero_right)
  arguments <- list(as.formula(paste("visits ~", right, "|", zero_right)), data = d, reltol = 1e-15,
                    dist = if (family == "poisson") "poisson" else "negbin")
  if (!is.null(weights)) {
    arguments$weights <- d[[weights]]
    model[c("weights", "weight_type")] <- list(weights, "frequency")
  }
  m <- do.call(if (zeros == "hurdle") hurdle else zeroinfl, arguments)
  tables <- coef(summary(m))
  p <- length(m$coefficients$count)
  q <- length(m$coefficients$zero)
  fit <- described(tables$count[seq_len(p), , drop = FALSE], tables$zero, m$loglik, attr(logLik(m), "df"))
  if (family != "poisson") fit$theta <- unname(m$theta)
  found <- list(model = model, report = list(fit = fit, observations = list(
    fitted = first(fitted(m)), pearson = first(residuals(m, "pearson") / sqrt(if (is.null(weights)) 1 else d[[weights]]))
  )))
  if (!is.null(weights)) return(found)
  chances <- predict(m, head(d, 8), type = "prob", at = 0:200)
  found$upper_quantiles <- unname(apply(chances, 1, function(row) sum(cumsum(row) < 0.975)))
  # sandwich leaves theta's score out, so it is a reference only for the Poisson.
  if (family == "poisson") found$robust <- list(
    hc0 = unname(sqrt(diag(sandwich(m)))), survey = unname(sqrt(diag(vcovCL(m, d$site, type = "HC0"))))
  )
  covariance <- if (zeros == "inflated") solve(-m$optim$hessian) else {
    order <- c(seq_len(p), nrow(m$optim$count$hessian) + seq_len(q), if (family != "poisson") p + 1)
    side_by_side(solve(-m$optim$count$hessian), solve(-m$optim$zero$hessian))[order, order]
  }
  found$effects <- effects_of(function(values, rows) {
    m$coefficients <- list(count = values[seq_len(p)], zero = values[p + seq_len(q)])
    if (family != "poisson") m$theta[] <- exp(values[p + q + 1])
    predict(m, rows)
  }, unname(c(coef(m), if (family != "poisson") log(m$theta))), covariance)
  found
}

amounts <- function(link) {
  tight <- glm.control(epsilon = 1e-14, maxit = 200)
  main <- glm(cost ~ x + g, Gamma(link), d[d$cost > 0, ], control = tight)
  zero <- glm(cost > 0 ~ x + z, binomial, d, control = tight)
  mean_at <- function(values, rows) {
    main$coefficients[] <- values[1:4]
    zero$coefficients[] <- values[5:7]
    predict(main, rows, type = "response") * predict(zero, rows, type = "response")
  }
  values <- unname(c(coef(main), coef(zero)))
  fit <- described(coef(summary(main)), coef(summary(zero)), c(logLik(main) + logLik(zero)), 8)
  list(
    model = list(formula = "cost ~ x + g", family = "gamma", link = link, zeros = "hurdle", zero_formula = "~ x + z"),
    report = list(fit = c(fit, dispersion = summary(main)$dispersion), observations = list(fitted = first(mean_at(values, d)))),
    robust = list(hc0 = unname(sqrt(c(diag(sandwich(main)), diag(sandwich(zero))))),
                  hc3 = unname(sqrt(c(diag(vcovHC(main)), diag(vcovHC(zero)))))),
    effects = effects_of(mean_at, values, side_by_side(vcov(main), vcov(zero)))
  )
}

cases <- list(amounts("log"), amounts("inverse"))
for (zeros in c("hurdle", "inflated")) for (family in c("poisson", "negative_binomial")) cases <- c(cases, list(
  counts(family, zeros, "x + g + z", "x + g + z"),
  counts(family, zeros, "x + g + offset(log(exposure))", "z + x + offset(z / 2)")
))
cases <- c(cases, list(counts("poisson", "inflated", "x + g", "1", "times"), counts("negative_binomial", "hurdle", "x", "z", "times")))
write_json(list(data = as.list(d), cases = cases), "tests/reference/zeros.json", digits = 10, auto_unbox = TRUE)
