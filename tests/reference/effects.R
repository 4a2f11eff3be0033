# Writes effects.json: average slopes, contrasts and means, from R's predict() and numerical delta method, and emmeans.
# Run from the top folder. All data are simulated here.
suppressPackageStartupMessages({
  library(jsonlite); library(splines); library(sandwich); library(survey); library(MASS); library(lmerTest); library(emmeans)
})
invisible(Sys.setlocale("LC_ALL", "C"))
set.seed(20240502)

n <- 120
d <- data.frame(x = round(rlnorm(n, 1, 0.5), 2), z = round(rnorm(n), 2), treated = rbinom(n, 1, 0.4),
                g = sample(c("ash", "elm", "oak", "yew"), n, TRUE, 4:1), k = sample(c(2, 4, 6), n, TRUE),
                w = round(runif(n, 0.5, 3), 2), site = rep(sprintf("s%02d", 1:12), each = 10), t = 1:n)
signal <- with(d, 0.4 * log(x) + 0.3 * z + 0.5 * treated + 0.4 * (g == "elm") * z + rep(rnorm(12, 0, 0.3), each = 10))
d <- transform(d, y = round(exp(1 + signal + rnorm(n, 0, 0.4)), 3), yes = rbinom(n, 1, plogis(signal - 0.5)),
               events = rnbinom(n, mu = w * exp(signal), size = 3), hits = rbinom(n, 9, plogis(signal - 1)))
d[c("g", "site")] <- lapply(d[c("g", "site")], factor)

set <- function(rows, variable, value) { rows[[variable]][] <- value; rows }

# `mean_of(coefficients, rows)` gives each row's mean, in the units of the untransformed response.
averaged <- function(mean_of, coefficients, covariances, variables, rows = d, weights = rep(1, nrow(rows)), group = NA) {
  average <- function(b, changed) weighted.mean(mean_of(b, changed), weights)
  record <- function(quantity, variable, level = NA, against = NA) {
    gradient <- sapply(seq_along(coefficients), function(j) {
      step <- replace(0 * coefficients, j, 1e-3 * sqrt(covariances$classical[j, j]))
      (quantity(coefficients + step) - quantity(coefficients - step)) / (2 * step[j])
    })
    errors <- lapply(covariances, function(v) sqrt(drop(gradient %*% as.matrix(v) %*% gradient)))
    list(variable = variable, group = group, level = as.character(level), against = as.character(against),
         estimate = quantity(coefficients), std_error = errors$classical, recommended = errors$recommended)
  }
  effects <- means <- list()
  for (variable in variables) {
    values <- sort(unique(d[[variable]]))
    if (length(values) > 4) {
      moved <- function(by) set(rows, variable, rows[[variable]] + by)
      effects <- c(effects, list(record(function(b) (average(b, moved(1e-4)) - average(b, moved(-1e-4))) / 2e-4, variable)))
      next
    }
    at <- function(b, i) average(b, set(rows, variable, values[i]))
    for (i in seq_along(values)) {
      means <- c(means, list(record(function(b) at(b, i), variable, values[i])))
      if (i > 1) effects <- c(effects, list(record(function(b) at(b, i) - at(b, 1), variable, values[i], values[1])))
    }
  }
  list(effects = effects, means = means)
}

# bs() warns when a row at the edge is moved a hair beyond it.
predictor <- function(m) function(b, rows) { m$coefficients <- b; suppressWarnings(predict(m, rows, type = "response")) }
case <- function(model, found, ...) c(list(request = list(model = model, ...)), found)
plain <- function(formula, variables, m = lm(as.formula(formula), d), ..., covariance = vcovHC(m, "HC0"), errors = "hc0") {
  found <- averaged(predictor(m), coef(m), list(classical = vcov(m), recommended = covariance), variables)
  case(list(formula = formula, standard_errors = errors, ...), found, variables = I(variables))
}
general <- function(formula, variables, family, name, link = family$link) {
  m <- glm(as.formula(formula), family, d, control = glm.control(1e-13, 100))
  plain(formula, variables, m, family = name, link = link)
}
# Smearing adds noise of its own, which the delta method leaves out, so only the estimates are a reference.
smeared <- function(formula, variables, undo) {
  m <- lm(as.formula(formula), d)
  mean_of <- function(b, rows) rowMeans(undo(outer(predictor(m)(b, rows), resid(m), "+"), rows))
  found <- averaged(mean_of, coef(m), list(classical = vcov(m)), variables)
  case(list(formula = formula), lapply(found, lapply, `[`, 1:5), variables = I(variables))
}

crossed <- lm(y ~ g * z + log(x), d)
in_groups <- lapply(levels(d$g), function(level) {
  averaged(predictor(crossed), coef(crossed), list(classical = vcov(crossed)), c("z", "x"), d[d$g == level, ], group = level)$effects
})
surveyed <- svyglm(y ~ x * treated, svydesign(~1, weights = ~w, data = d))
weighted <- lm(y ~ x * treated, d, weights = w)
dummies <- lm(y ~ log(x) + z * treated + site, d)
mixed <- lmer(y ~ log(x) + z * treated + (1 | site), d)
counts <- glm.nb(events ~ z + treated + offset(log(w)), d, control = glm.control(1e-13, 100))
change <- lm(I(y - x) ~ x + treated, d)

cases <- list(
  interactions = plain("y ~ g * z + treated * x + I(x^2)", c("g", "z", "treated", "x")),
  splines = plain("y ~ ns(x, 3) * treated + bs(z, df = 5) + factor(k)", c("x", "treated", "z", "k")),
  logs_and_polynomials = plain("y ~ log(x) + poly(z, 3) + sqrt(x):z", c("x", "z")),
  no_intercept = plain("y ~ 0 + g + x", c("g", "x")),
  offset = plain("y ~ z + x + offset(2 * x)", c("z", "x")),
  precision_weights = plain("y ~ x * treated", c("x", "treated"), weighted, weights = "w"),
  clusters = plain("y ~ log(x) + z * treated", c("x", "treated"), cluster_by = "site", errors = "cr1",
                   covariance = vcovCL(lm(y ~ log(x) + z * treated, d), ~site, type = "HC1")),
  sampling_weights = case(
    list(formula = "y ~ x * treated", weights = "w", weight_type = "sampling"),
    averaged(predictor(weighted), coef(weighted), list(classical = vcov(weighted), recommended = vcov(surveyed)),
             c("x", "treated"), weights = d$w)),
  by_group = case(list(formula = "y ~ g * z + log(x)"), list(effects = do.call(c, in_groups), means = list()), by = "g"),
  change_score = case(
    list(formula = "I(y - x) ~ x + treated"),
    averaged(predictor(change), coef(change), list(classical = vcov(change)), c("x", "treated"))),
  log = smeared("log(y) ~ log(x) + z * treated", c("x", "z", "treated"), function(value, rows) exp(value)),
  log_of_rate = smeared("log10(y / x) ~ x + g", c("x", "g"), function(value, rows) 10^value),
  square_root = smeared("sqrt(y + 4) ~ z + treated", c("z", "treated"), function(value, rows) value^2 - 4),
  asinh = smeared("asinh(y) ~ z + treated", c("z", "treated"), function(value, rows) sinh(value)),
  logit = general("yes ~ ns(x, 2) + z * treated", c("x", "z", "treated"), binomial(), "binomial"),
  probit = general("yes ~ x + g", c("x", "g"), binomial("probit"), "binomial"),
  trials = general("cbind(hits, 9 - hits) ~ z + treated", c("z", "treated"), binomial("cloglog"), "binomial"),
  exposure = general("events ~ z + w + treated + offset(log(w))", c("z", "w", "treated"), quasipoisson(), "quasipoisson"),
  gamma = general("y ~ log(x) + treated", c("x", "treated"), Gamma(), "gamma"),
  negative_binomial = plain("events ~ z + treated + offset(log(w))", c("z", "treated"), counts, family = "negative_binomial"),
  absorbed = plain("y ~ log(x) + z * treated | site", c("x", "z", "treated"), dummies),
  mixed = case(
    list(formula = "y ~ log(x) + z * treated + (1 | site)"),
    averaged(function(b, rows) drop(model.matrix(~ log(x) + z * treated, rows) %*% b), fixef(mixed),
             list(classical = as.matrix(vcov(mixed))), c("x", "z", "treated")))
)

# With no interaction, emmeans' contrasts do not depend on how the other predictors are averaged.
all_pairs <- function(formula, m, ...) {
  found <- summary(contrast(emmeans(m, "g", lmer.df = "satterthwaite"), "revpairwise"))
  levels <- strsplit(as.character(found$contrast), " - ")
  list(model = list(formula = formula), level = sapply(levels, `[`, 1), against = sapply(levels, `[`, 2),
       estimate = found$estimate, std_error = found$SE, df = found$df, adjusted_p_value = found$p.value)
}
pairs <- list(least_squares = all_pairs("y ~ g + z", lm(y ~ g + z, d)),
              mixed = all_pairs("y ~ g + z + (1 | site)", lmer(y ~ g + z + (1 | site), d)))
tukey <- transform(expand.grid(t = c(0.5, 2, 3, 4.5), means = c(2, 3, 10, 60), df = c(5, 20, 300, Inf)),
                   p = ptukey(t * sqrt(2), means, df, lower.tail = FALSE))

write_json(list(data = d, cases = cases, pairs = pairs, tukey = tukey), "tests/reference/effects.json",
           auto_unbox = TRUE, digits = I(10), na = "null", null = "null", dataframe = "columns")
