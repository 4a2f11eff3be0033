# Writes the JSON beside this file, which holds the tests to R's numbers without R installed.
# Run from the top folder: make reference. All data are simulated here.
suppressPackageStartupMessages({
  library(jsonlite); library(lmtest); library(car); library(sandwich); library(clubSandwich)
})
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(20240229)

save <- function(x, name) {
  write_json(x, file.path("tests/reference", name), auto_unbox = TRUE, digits = I(12), na = "null", null = "null",
             dataframe = "columns")
}

simulate <- function(n) {
  d <- data.frame(x = runif(n, 1, 9), z = rnorm(n), k = sample(1:4, n, TRUE), w = runif(n, 0.2, 3),
                  g = sample(c("ash", "elm", "oak"), n, TRUE), h = sample(c("dry", "wet"), n, TRUE),
                  b = runif(n) < 0.4, site = paste0("s", sample(1:9, n, TRUE, prob = 3:11)), t = sample(n))
  d$y <- 12 + d$x + 0.1 * d$x^2 - d$z + (d$g == "oak") * 2 + sin(d$t / 3) + rnorm(n) * sqrt(d$x) / 2
  numeric <- sapply(d, is.double)
  d[numeric] <- lapply(d[numeric], round, 3)
  d
}

entry <- function(name, statistic, p = NULL, df = NULL, variable = NULL, level = NULL) {
  c(list(name = name, variable = variable, level = level, statistic = unname(statistic)),
    if (!is.null(p)) list(p_value = unname(p)), if (!is.null(df)) list(df = I(unname(df))))
}
from_htest <- function(name, test, ...) entry(name, test$statistic, test$p.value, test$parameter, ...)
from_anova <- function(name, small, large, ...) {
  a <- anova(small, large)
  entry(name, a$F[2], a$`Pr(>F)`[2], c(a$Df[2], a$Res.Df[2]), ...)
}

# Each test as docs/checks.md defines it, which for weights is not what lmtest does.
checks_of <- function(m, d, groups, cluster) {
  X <- model.matrix(m)[, !is.na(coef(m)), drop = FALSE]
  offset <- if (is.null(m$offset)) 0 else m$offset
  y <- model.response(model.frame(m)) - offset
  w <- if (is.null(weights(m))) rep(1, nrow(X)) else weights(m)
  base <- lm(y ~ X - 1, weights = w)
  scaled <- lm(I(sqrt(w) * y) ~ I(sqrt(w) * X) - 1)
  e <- resid(scaled); f <- fitted(base); n <- length(e)
  koenker <- function(name, Z) {
    u <- e^2 - mean(e^2); aux <- lm.fit(Z, u); statistic <- n * sum(aux$fitted.values^2) / sum(u^2)
    entry(name, statistic, pchisq(statistic, aux$rank - 1, lower.tail = FALSE), aux$rank - 1)
  }
  frame <- model.frame(m)[-1]
  numbers <- names(frame)[sapply(frame, function(v) is.numeric(v) && is.null(dim(v))) & !grepl("^(offset)?\\(", names(frame))]
  curvature <- lapply(numbers, function(v) {
    larger <- lm(y ~ X + I(frame[[v]]^2) - 1, weights = w)
    if (larger$rank > base$rank) {
      row <- tail(coef(summary(larger)), 1)
      entry("curvature", row[3], row[4], larger$df.residual, variable = v)
    }
  })
  # lm would drop the cube of fitted values that hardly vary.
  u <- if (attr(terms(m), "intercept")) f - mean(f) else f
  cells <- factor(apply(round(X, 8), 1, paste, collapse = " "))
  low <- round(f, 8) < median(round(f, 8))
  with_one <- cbind(1, X); pairs <- which(upper.tri(diag(ncol(with_one)), TRUE), TRUE)
  score <- ncvTest(base); outlier <- outlierTest(base, cutoff = Inf, n.max = 1)
  vifs <- if (!anyNA(coef(m)) && length(labels(terms(m))) > 1) as.matrix(suppressWarnings(suppressMessages(vif(m))))
  tests <- list(
    linearity = c(list(from_anova("reset", base, lm(y ~ X + I(u^2) + I(u^3) - 1, weights = w))), curvature,
                  if (nlevels(cells) < n) list(from_anova("lack_of_fit", base, lm(y ~ cells, weights = w)))),
    equal_variance = c(
      list(koenker("breusch_pagan", X), koenker("white", with_one[, pairs[, 1]] * with_one[, pairs[, 2]]),
           from_htest("variance_ratio", var.test(e[low], e[!low])), entry("score", score$ChiSquare, score$p),
           from_htest("goldfeld_quandt", gqtest(scaled, order.by = round(f, 8)))),
      lapply(groups, function(g) {
        l <- leveneTest(e, factor(d[[g]])); entry("levene", l$`F value`[1], l$`Pr(>F)`[1], l$Df, variable = g)
      })),
    independence = c(
      list(from_htest("durbin_watson", dwtest(scaled, iterations = 200)), from_htest("breusch_godfrey", bgtest(scaled)),
           from_htest("ljung_box", Box.test(e, min(10, n %/% 5), "Ljung-Box")),
           from_htest("runs", tseries::runs.test(factor(e > 0))),
           from_anova("omitted_variable", base, lm(y ~ X + d$b - 1, weights = w), variable = "b")),
      if (!is.null(cluster)) list(from_anova("cluster_effect", base, lm(y ~ X + d[[cluster]] - 1, weights = w), variable = cluster))),
    normality = c(
      list(from_htest("shapiro_wilk", shapiro.test(e)), from_htest("anderson_darling", nortest::ad.test(e)),
           from_htest("jarque_bera", tseries::jarque.bera.test(e))),
      unlist(lapply(groups, function(g) lapply(unique(d[[g]]), function(level)
        from_htest("shapiro_wilk", shapiro.test(e[d[[g]] == level]), variable = g, level = as.character(level)))), FALSE)),
    influence = list(entry("bonferroni_outlier", outlier$rstudent, min(outlier$bonf.p, 1, na.rm = TRUE))),
    collinearity = lapply(rownames(vifs), function(term) entry("vif", vifs[term, 1], variable = term)))
  lapply(tests, function(found) list(tests = Filter(Negate(is.null), found)))
}

robust <- function(m, d, method, cluster) {
  if (method == "cr2") {
    test <- coef_test(m, "CR2", cluster = d[[cluster]])
    return(list(std_error = test$SE, df = test$df_Satt, p_value = test$p_Satt))
  }
  v <- if (method == "newey_west") NeweyWest(m, floor(4 * (nrow(d) / 100)^(2 / 9)), prewhite = FALSE) else vcovHC(m, toupper(method))
  list(std_error = unname(sqrt(diag(v))), p_value = unname(coeftest(m, v)[, 4]))
}

case <- function(data, formula, weights = NULL, groups = NULL, order_by = NULL, cluster_by = NULL) {
  d <- datasets[[data]]
  d <- d[complete.cases(d[intersect(all.vars(as.formula(formula)), names(d))]), ]
  if (!is.null(order_by)) d <- d[order(d[[order_by]]), ]
  d$.w <- if (!is.null(weights)) eval(str2lang(weights), d)
  m <- do.call(lm, c(list(as.formula(formula), d), if (!is.null(weights)) list(weights = quote(.w))))
  s <- summary(m); table <- coef(s); bounds <- confint(m); back <- order(as.integer(rownames(d)))
  terms <- if (!anyNA(coef(m)) && is.null(m$offset)) head(Anova(m), -1)
  methods <- c("hc0", "hc1", "hc2", "hc3", if (!is.null(order_by)) "newey_west", if (!is.null(cluster_by)) "cr2")
  ahead <- datasets$small[1:6, ]
  predicted <- function(kind) suppressWarnings(predict(m, ahead, interval = kind, weights = if (is.null(weights)) 1 else eval(str2lang(weights), ahead)))
  list(
    data = data, model = list(formula = formula, weights = weights, order_by = order_by, cluster_by = cluster_by),
    report = list(
      fit = c(list(
        n = nobs(m), rank = m$rank, df_residual = m$df.residual, sigma = s$sigma,
        log_likelihood = as.numeric(logLik(m)), aic = AIC(m), bic = BIC(m),
        coefficients = lapply(rownames(table), function(term) list(
          term = term, estimate = table[term, 1], std_error = table[term, 2], statistic = table[term, 3],
          p_value = table[term, 4], ci_low = bounds[term, 1], ci_high = bounds[term, 2])),
        terms = lapply(rownames(terms), function(term) list(term = term, statistic = terms[term, 3], p_value = terms[term, 4]))),
        if (is.null(m$offset)) list(r_squared = s$r.squared, adj_r_squared = s$adj.r.squared,
                                    f_test = list(statistic = s$fstatistic[[1]], df = unname(s$fstatistic[2:3])))),
      observations = lapply(list(fitted = fitted(m), residual = resid(m), standardized = rstandard(m), studentized = rstudent(m),
                                 leverage = hatvalues(m), cooks_distance = cooks.distance(m), dffits = dffits(m)),
                            function(v) head(unname(v[back]), 8)),
      checks = checks_of(m, d, groups, cluster_by)),
    dfbetas = head(unname(dfbetas(m)[back, 2]), 8),
    robust = sapply(methods, function(method) robust(m, d, method, cluster_by), simplify = FALSE),
    predictions = lapply(list(estimate = predicted("confidence")[, 1], ci_low = predicted("confidence")[, 2],
                              pi_high = predicted("prediction")[, 3]), unname))
}

datasets <- list(small = simulate(48), large = simulate(160))
datasets$gappy <- transform(datasets$large, x = replace(x, c(3, 50), NA), y = replace(y, 7, NA))
cases <- list(
  case("small", "y ~ x"),
  case("small", "y ~ x + z + g", groups = "g", order_by = "t"),
  case("small", "y ~ x * h", weights = "w", groups = "h", cluster_by = "site"),
  case("small", "y ~ 0 + x + z"),
  case("small", "y ~ x + I(2 * x) + z"),
  case("small", "y ~ x + offset(z)"),
  case("large", "log(y) ~ log(x) + poly(z, 2) + g * h", groups = c("g", "h"), cluster_by = "site"),
  case("large", "y ~ x + I(x^2) + z", weights = "1/x", order_by = "t"),
  case("large", "y ~ k + h", groups = c("k", "h")),
  case("large", "sqrt(y) ~ 0 + g + scale(x)", groups = "g"),
  case("gappy", "y ~ x + z + g", groups = "g", order_by = "t", cluster_by = "site"))

fits <- lapply(c("y ~ x", "y ~ x + z + g"), function(f) lm(as.formula(f), datasets$small))
nested <- anova(fits[[1]], fits[[2]])
y <- datasets$small$y
per_group <- lapply(split(datasets$large, datasets$large$site), function(d) {
  m <- lm(y ~ x + z, d)
  list(level = d$site[1], n = nrow(d), estimate = coef(m)[["x"]], ci_low = confint(m)["x", 1], ci_high = confint(m)["x", 2])
})
save(list(datasets = datasets, cases = cases, per_group = unname(per_group), comparison = list(
  f_test = list(statistic = nested$F[2], p_value = nested$`Pr(>F)`[2]),
  log_aic = AIC(lm(log(y) ~ x, datasets$small)) + 2 * sum(log(y)),
  sqrt_aic = AIC(lm(sqrt(y) ~ x, datasets$small)) + 2 * sum(log(2 * sqrt(y))))), "models.json")

# Random formulas. A column of model.matrix is recorded as its product with y.
atoms <- c("x", "z", "g", "h", "b", "g", "h", "factor(k)", "log(x)", "I(x^2)", "I((x + z)^2)", "poly(x, 2)", "poly(z, 2, raw = TRUE)",
           "scale(z)", "I(x > 5)", "sqrt(w)", "ifelse(z > 0, x, 0)", "I(-x^2/k)", "abs(z)", "sin(2 * pi * x/3)", "I(g == \"elm\")")
grow <- function(depth) {
  if (depth == 0 || runif(1) < 0.15) return(sample(atoms, 1))
  operator <- sample(c(" + ", " + ", " + ", " * ", ":", ":", "/", " - "), 1)
  text <- paste0(grow(depth - 1), operator, grow(depth - 1))
  if (runif(1) < 0.4) paste0("(", text, ")", if (operator == " + " && runif(1) < 0.4) "^2") else text
}
d <- datasets$large
formulas <- list()
while (length(formulas) < 400) {
  text <- paste0("y ~ ", sample(c("", "", "", "0 + "), 1), grow(sample(1:3, 1)), sample(c("", "", "", "", " - 1"), 1))
  X <- model.matrix(as.formula(text), d)
  # A power of one term is an error in linecheck, where R ignores it.
  is_bare_power <- grepl("\\((.+) \\+ \\1\\)\\^2", text, perl = TRUE)
  if (ncol(X) %in% 1:24 && !is_bare_power && !text %in% names(formulas)) {
    formulas[[text]] <- list(names = I(colnames(X)), products = I(signif(drop(d$y %*% X), 9)),
                             aliased = I(colnames(X)[is.na(lm.fit(X, d$y)$coefficients)]))
  }
}
save(formulas, "formulas.json")
