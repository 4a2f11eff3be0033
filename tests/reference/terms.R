# Writes terms.json: R's numbers for splines, lags, subsets and the other functions of a formula.
# Run from the top folder. All data are simulated here.
suppressPackageStartupMessages({ library(jsonlite); library(splines); library(lmtest) })
invisible(Sys.setlocale("LC_ALL", "C"))
set.seed(20240301)

simulate <- function(n, reach) {
  d <- data.frame(x = round(runif(n, 5 - reach, 5 + reach), 2), z = round(rnorm(n), 2), k = sample(c(2, 4, 6), n, TRUE),
                  p = round(runif(n, 0.05, 0.95), 2), g = sample(c("ash", "elm", "oak"), n, TRUE),
                  h = sample(c("dry", "wet"), n, TRUE), day = as.Date("1968-06-01") + sample(1500, n))
  transform(d, spent = pmax(z + 0.3, 0), y = round(9 + sin(x) + z + (g == "oak") + rnorm(n) / 2, 3))
}
d <- simulate(150, 4)
d$y[c(4, 9)] <- NA
new <- simulate(8, 4)
new$x[1:2] <- c(-1, 12)  # Beyond the boundary knots.

year <- function(day) as.numeric(format(day, "%Y"))
month <- function(day) factor(as.numeric(format(day, "%m")), 1:12)
weekday <- function(day) factor(weekdays(day), paste0(c("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun"), "day"))

# Where R would work a summary or breaks out afresh from the new rows, its predictions are no reference.
case <- function(formula, subset = NULL, predicts = TRUE) {
  factors <- transform(d, g = factor(g))
  m <- do.call(lm, list(as.formula(formula), factors, subset = if (!is.null(subset)) str2lang(subset)))
  list(model = c(list(formula = formula), if (!is.null(subset)) list(subset = subset)), n = nobs(m),
       names = I(names(coef(m))), estimates = I(unname(coef(m))),
       predictions = if (predicts) I(unname(suppressWarnings(predict(m, transform(new, g = factor(g, levels(factors$g))))))))
}
functions <- c(
  lapply(c(sprintf("y ~ ns(x, df = %d)", 1:9), sprintf("y ~ bs(x, df = %d)", 3:7), "y ~ ns(x)", "y ~ bs(x)",
           "y ~ splines::ns(x, 3) * h", "y ~ ns(x, knots = c(6, 3))", "y ~ ns(x, knots = 4)", "y ~ ns(day, 3)",
           "y ~ ns(x, knots = seq(2, 8, by = 2))", "y ~ ns(x, knots = quantile(x, c(0.2, 0.7)))",
           "y ~ ns(x, 4, Boundary.knots = c(2, 8))", "y ~ 0 + ns(x, 4, intercept = TRUE)", "y ~ ns(spent, 4)",
           "y ~ bs(x, knots = c(3, 6), degree = 1)", "y ~ bs(x, df = 5, degree = 2)", "y ~ bs(x, knots = c(5, 5))",
           "y ~ bs(spent, 6)", "y ~ log(p, 2) + log(k, base = 10)", "y ~ asinh(z) + qlogis(p) + plogis(x)",
           "y ~ asin(sqrt(p)) + floor(x) + ceiling(z) + sign(z)", "y ~ I(g %in% c(\"ash\", \"oak\")) + I(k %in% 3:6)",
           "y ~ I(!g %in% \"elm\") + I(x%%2) + I(x%/%2)", "y ~ g + h %in% g", "y ~ x + x %in% (g + h)",
           "y ~ relevel(g, ref = \"oak\")", "y ~ relevel(factor(k), \"4\")", "y ~ relevel(g, 2) * x",
           "y ~ factor(g, levels = c(\"oak\", \"ash\", \"elm\"))", "y ~ factor(k, c(2, 4, 6), c(\"S\", \"M\", \"L\"))",
           "y ~ cut(x, c(-Inf, 3, 6.125, Inf))", "y ~ cut(z, c(-9, 0, 1000, 1001), right = FALSE)",
           "y ~ cut(p, c(0, 0.5, 1), labels = c(\"low\", \"high\"))", "y ~ cut(p, c(0, 0.3, 0.5, 1), labels = FALSE)",
           "y ~ as.numeric(g) + as.numeric(z > 0) + as.integer(x) + as.numeric(day)",
           "y ~ as.numeric(as.character(factor(k)))", "y ~ year(day) + month(day) + weekday(day)"), case),
  lapply(c("y ~ cut(x, 4)", "y ~ cut(x, quantile(x), include.lowest = TRUE)", "y ~ as.numeric(factor(k))",
           "y ~ cut(k, c(2, 3, 6), include.lowest = TRUE, right = FALSE)",
           "y ~ I((x - mean(x))/sd(x)) + I(z > median(z)) + I(p/max(p))"), case, predicts = FALSE))
subsets <- list(case("y ~ x + z", "x >= 3 & h == \"wet\""), case("y ~ ns(x, 3) + scale(z)", "x > 2"),
                case("y ~ g", "g %in% c(\"elm\", \"oak\") | y > 99", FALSE), case("y ~ x", "day >= \"1970-01-01\""),
                case("y ~ x", "z < quantile(z, 0.9)"))

# A shuffled panel with gaps. plm's lag() and diff() follow the time column.
panel <- expand.grid(year = 2001:2014, firm = c("a", "b", "c", "d"))[sample(56, 50), ]
panel <- transform(panel, x = round(runif(50, 1, 5), 2), y = round(rlnorm(50), 2))
panel$x[7] <- NA
indexed <- plm::pdata.frame(panel, c("firm", "year"))
lag_case <- function(formula, subset = NULL) {
  m <- do.call(plm::plm, c(list(as.formula(formula), indexed, model = "pooling"),
                           if (!is.null(subset)) list(subset = str2lang(subset))))
  list(model = c(list(formula = formula, order_by = "year", cluster_by = "firm"), if (!is.null(subset)) list(subset = subset)),
       n = nobs(m), names = I(names(coef(m))), estimates = I(unname(coef(m))))
}
lags <- c(lapply(c("y ~ lag(y) + lag(x, 2)", "diff(y) ~ diff(x, 2)", "diff(log(y)) ~ lag(diff(log(y))) + log(lag(x))",
                   "y ~ diff(diff(x))", "y ~ x * lag(x)"), lag_case), list(lag_case("y ~ lag(x)", "y > 0.5")))

straightness <- lapply(c("y ~ x", "y ~ x + z + p", "y ~ 0 + x + z"), function(formula) {
  m <- lm(as.formula(formula), d)
  tests <- list(rainbow = raintest(m), harvey_collier = harvtest(m))
  list(formula = formula, tests = lapply(tests, function(test) {
    list(statistic = unname(test$statistic), p_value = unname(test$p.value), df = I(unname(test$parameter)))
  }))
})

write_json(list(data = d, new_data = new, functions = functions, subsets = subsets, panel = panel, lags = lags,
                straightness = straightness),
           "tests/reference/terms.json", auto_unbox = TRUE, digits = I(12), na = "null", null = "null",
           dataframe = "columns")
