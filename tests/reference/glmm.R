# Writes glmm.json: glmmTMB's fits, car's Wald tests, and means averaged over groups by numerical integration.
library(glmmTMB)
library(jsonlite)

set.seed(8)
n <- 480
d <- data.frame(site = sample(24, n, TRUE), plot = sample(3, n, TRUE), rater = sample(16, n, TRUE),
                x = round(rnorm(n), 3), g = sample(c("a", "b", "c"), n, TRUE), tries = sample(3:12, n, TRUE),
                w = sample(3, n, TRUE), row = 1:n)
linear <- with(d, 0.5 * x + 0.5 * (g == "b") + rnorm(24, sd = 0.7)[site] + x * rnorm(24, sd = 0.4)[site] +
  rnorm(72, sd = 0.4)[3 * site + plot - 3] + rnorm(16, sd = 0.5)[rater])
d$yes <- rbinom(n, 1, plogis(linear - 0.4))
d$hits <- rbinom(n, d$tries, plogis(linear))
d$count <- rpois(n, d$tries * exp(linear - 1))
d$wide <- rnbinom(n, mu = exp(linear + 1), size = 2)
d$noise <- rpois(n, 3)
new <- d[c(3, 50, 200), ]

fit_of <- function(formula, family, link = NULL, weights = NULL) {
  own <- switch(family, binomial = binomial(c(link, "logit")[1]), poisson = poisson(), negative_binomial = nbinom2())
  suppressWarnings(do.call(glmmTMB, list(as.formula(formula), d, own, weights = if (!is.null(weights)) as.name(weights))))
}

describe <- function(formula, family, link = NULL, weights = NULL) {
  fit <- fit_of(formula, family, link, weights)
  table <- coef(summary(fit))$cond
  tests <- car::Anova(fit)
  parts <- VarCorr(fit)$cond
  rows <- function(count, make) lapply(seq_len(count), make)
  list(
    model = Filter(Negate(is.null), list(formula = formula, family = family, link = link, weights = weights)),
    fit = c(list(
      log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
      coefficients = rows(nrow(table), function(i) list(
        term = rownames(table)[i], estimate = table[i, 1], std_error = table[i, 2]
      )),
      terms = rows(nrow(tests), function(i) list(term = rownames(tests)[i], statistic = tests$Chisq[i]))
    ), if (family == "negative_binomial") list(theta = sigma(fit))),
    sds = I(sort(unname(unlist(lapply(parts, attr, "stddev"))))),
    fitted = head(unname(fitted(fit)), 8),
    predictions = unname(predict(fit, new, type = "response"))
  )
}

trials <- "cbind(hits, tries - hits) ~ x + g + "
cases <- list(
  logit = describe("yes ~ x * g + (1 | site)", "binomial"),
  probit = describe("yes ~ x + g + (1 | site) + (1 | rater)", "binomial", "probit"),
  cloglog = describe(paste(trials, "(x | site)"), "binomial", "cloglog"),
  each_row = describe(paste(trials, "(1 | site) + (1 | row)"), "binomial"),
  nested = describe("count ~ x + g + offset(log(tries)) + (1 | site/plot)", "poisson"),
  crossed_slopes = describe("count ~ x + offset(log(tries)) + (x | site) + (1 | rater)", "poisson"),
  weighted = describe("count ~ x + g + (x || site)", "poisson", weights = "w"),
  negative_binomial = describe("wide ~ x * g + (x | site) + (1 | rater)", "negative_binomial")
)

# The delta method over all the parameters, with every row's mean integrated over the groups' effects.
averaged <- function(formula, family) {
  fit <- fit_of(formula, family)
  grid <- seq(-7, 7, 0.1)
  mean_of <- function(p, rows) {
    sds <- exp(p[5:6])
    variance <- sds[1]^2 + 2 * rows$x * prod(sds) * p[7] / sqrt(1 + p[7]^2) + (rows$x * sds[2])^2
    linear <- drop(cbind(1, rows$x, rows$g == "b", rows$g == "c") %*% p[1:4])
    mean(family(fit)$linkinv(linear + outer(sqrt(variance), grid)) %*% dnorm(grid) / sum(dnorm(grid)))
  }
  figures <- function(p) c(
    (mean_of(p, transform(d, x = x + 1e-3)) - mean_of(p, transform(d, x = x - 1e-3))) / 2e-3,
    mean_of(p, transform(d, g = "b")) - mean_of(p, transform(d, g = "a")),
    mean_of(p, transform(d, g = "a")),
    mean_of(p, d[3, ])
  )
  slopes <- numDeriv::jacobian(figures, fit$fit$par)
  list(model = list(formula = formula, family = family), estimates = figures(fit$fit$par),
       errors = sqrt(diag(slopes %*% vcov(fit, full = TRUE) %*% t(slopes))))
}
effects <- list(binomial = averaged("yes ~ x + g + (x | site)", "binomial"),
                poisson = averaged("count ~ x + g + (x | site)", "poisson"))

small <- fit_of("wide ~ x + (1 | site)", "negative_binomial")
ratio <- anova(small, fit_of("wide ~ x + g + (x | site)", "negative_binomial"))[2, ]

write_json(list(data = d, new_data = new, cases = cases, effects = effects,
                likelihood_ratio = list(statistic = ratio$Chisq, df = I(ratio$`Chi Df`)),
                sd_interval = unname(confint(small, "theta_")[1, 1:2])),
           "tests/reference/glmm.json", auto_unbox = TRUE, digits = I(9), dataframe = "columns")
