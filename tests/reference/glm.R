# Writes glm.json beside this file, which holds generalized linear models to R's numbers without R installed.
# Run from the top folder. Needs MASS, car, sandwich, brglm2 and jsonlite. All data are simulated here.
suppressPackageStartupMessages({library(jsonlite); library(MASS); library(car); library(sandwich); library(brglm2)})
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(20250131)

n <- 90
d <- data.frame(x = round(runif(n, 0, 2), 3), z = round(rnorm(n), 3), g = sample(c("ash", "elm", "oak"), n, TRUE),
                exposure = round(runif(n, 1, 4), 2), w = round(runif(n, 0.5, 3), 2), trials = sample(3:15, n, TRUE),
                site = paste0("s", sample(12, n, TRUE)))
signal <- with(d, 0.7 * x - 0.3 * z + 0.4 * (g == "oak"))
d$event <- rbinom(n, 1, plogis(signal - 1))
d$answer <- c("no", "yes")[d$event + 1]
d$hits <- rbinom(n, d$trials, plogis(signal - 2 + rnorm(n, 0, 0.5)))
d$share <- d$hits / d$trials
d$visits <- rpois(n, d$exposure * exp(signal))
d$claims <- rnbinom(n, mu = exp(1 + signal), size = 2)
d$cost <- round(rgamma(n, 5, 5) * (6 + 4 * signal), 3)
d$rare <- d$event * (d$g != "elm")
d$faults <- d$visits * (d$g != "elm")

tight <- glm.control(epsilon = 1e-14, maxit = 200)
families <- list(binomial = binomial, quasibinomial = quasibinomial, poisson = poisson, quasipoisson = quasipoisson,
                 gamma = Gamma)

fit <- function(model) {
  arguments <- list(as.formula(model$formula), data = d, control = tight)
  if (!is.null(model$weights)) arguments$weights <- d[[model$weights]]
  if (model$family == "negative_binomial") return(do.call(glm.nb, c(arguments, link = as.name(model$link))))
  arguments$family <- families[[model$family]](model$link)
  if (model$family == "poisson" && model$link == "identity") arguments$mustart <- rep(mean(d$visits), n)
  if (!is.null(model$estimator)) {
    arguments$method <- "brglmFit"
    arguments$control <- list(type = "AS_mean", epsilon = 1e-12, maxit = 500)
  }
  do.call(glm, arguments)
}

first <- function(values) I(unname(head(values, 8)))

case <- function(formula, family, link, ...) {
  model <- list(formula = formula, family = family, link = link, ...)
  m <- fit(model)
  table <- coef(summary(m))
  found <- list(model = model, report = list(fit = list(
    deviance = deviance(m),
    coefficients = lapply(rownames(table), function(term) {
      list(term = term, estimate = table[term, 1], std_error = table[term, 2], p_value = table[term, 4])
    })
  )))
  if (!is.null(model$estimator)) return(found)
  dispersion <- summary(m)$dispersion
  found$report$fit <- c(found$report$fit, list(
    null_deviance = m$null.deviance, dispersion = dispersion, theta = m$theta, aic = AIC(m), df_residual = m$df.residual
  ))
  found$report$observations <- list(
    fitted = first(fitted(m)), residual = first(resid(m, "response")), pearson = first(resid(m, "pearson")),
    deviance_residual = first(resid(m)), leverage = first(hatvalues(m)), cooks_distance = first(cooks.distance(m)),
    standardized = first(rstandard(m)), studentized = first(rstudent(m))
  )
  # Anova refits a negative binomial with theta held at its estimate.
  tests <- Anova(m)
  found$anova <- list(term = I(rownames(tests)), statistic = I(tests[[1]]), p_value = I(tests[[3]]))
  found$robust <- list(hc0 = first(sqrt(diag(vcovHC(m, "HC0")))), hc3 = first(sqrt(diag(vcovHC(m, "HC3")))))
  found$clustered <- first(sqrt(diag(vcovCL(m, d$site, type = "HC1"))))
  ahead <- predict(m, head(d, 8), se.fit = TRUE)
  found$predictions <- list(linear = first(ahead$fit), std_error = first(ahead$se.fit))
  found
}

cases <- list(
  case("event ~ x + z + g", "binomial", "logit"),
  case("answer == 'yes' ~ x * g", "binomial", "probit"),
  case("cbind(hits, trials - hits) ~ x + z + g", "binomial", "cloglog"),
  case("share ~ x + g", "binomial", "logit", weights = "trials"),
  case("cbind(hits, trials - hits) ~ x + z", "quasibinomial", "logit"),
  case("visits ~ x + g + offset(log(exposure))", "poisson", "log"),
  case("visits ~ 0 + x + z", "poisson", "log", weights = "w"),
  case("visits ~ x + g", "poisson", "sqrt"),
  case("visits ~ x + g", "poisson", "identity"),
  case("claims ~ x * z + g", "quasipoisson", "log"),
  case("claims ~ x + z + g", "negative_binomial", "log"),
  case("claims ~ x + offset(log(exposure))", "negative_binomial", "log", weights = "w"),
  case("cost ~ x + z + g", "gamma", "inverse"),
  case("cost ~ x + g", "gamma", "log", weights = "w"),
  case("cost ~ x + z", "gamma", "identity"),
  case("rare ~ x + g", "binomial", "logit", estimator = "firth"),
  case("rare ~ x + g", "binomial", "probit", estimator = "firth"),
  case("faults ~ x + g + offset(log(exposure))", "poisson", "log", estimator = "firth")
)
write_json(list(data = d, cases = cases), "tests/reference/glm.json", auto_unbox = TRUE, digits = I(15), na = "null",
           null = "null", dataframe = "columns")
