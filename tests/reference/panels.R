# Writes panels.json: absorbed effects as lm and glm fit them with dummies, clustered errors, and Moran's I.
# Run from the top folder. All data are simulated here.
suppressPackageStartupMessages({ library(jsonlite); library(sandwich); library(spdep) })
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(1981)

panel <- expand.grid(year = 2001:2007, firm = 1:24)
panel <- panel[runif(nrow(panel)) < 0.8 & (panel$firm < 23 | panel$year == 2004), ]
n <- nrow(panel)
level <- rnorm(24)[panel$firm]
panel <- within(panel, {
  x <- round(level + rnorm(n), 3); z <- round(runif(n, 1, 4), 3); w <- round(runif(n, 0.3, 3), 2)
  g <- sample(c("ash", "elm", "oak"), n, TRUE); boss <- sample(1:6, n, TRUE)
  y <- round(2 * level + sin(year) + x - z + (g == "oak") + rnorm(n), 3)
  visits <- rpois(n, z * exp(0.4 * x + 0.3 * level + 0.7))
})
new <- data.frame(x = c(0, 1.5, -1), z = c(2, 3, 1), g = c("oak", "ash", "elm"), firm = c(2, 9, 17),
                  year = c(2001, 2004, 2007), boss = 1:3, w = 1)

slopes <- function(m) !grepl("Intercept|factor", names(coef(m)))
errors <- function(m, v) I(unname(sqrt(diag(v))[slopes(m)]))
with_dummies <- function(absorb, weights = NULL) {
  dummies <- paste0("factor(", absorb, ")")
  m <- lm(reformulate(c("x", "z", "g", dummies), "y"), panel, weights = weights)
  s <- summary(m)
  ahead <- function(interval) unname(predict(m, new, interval = interval, weights = 1))
  list(absorb = I(absorb), is_weighted = !is.null(weights), estimates = unname(coef(m)[slopes(m)]),
       classical = errors(m, vcov(m)), hc1 = errors(m, vcovHC(m, "HC1")),
       cr1 = errors(m, vcovCL(m, ~firm, type = "HC1")), cr1_two_way = errors(m, vcovCL(m, ~firm + year, type = "HC1")),
       df = m$df.residual, sigma = s$sigma, r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, aic = AIC(m),
       within_r_squared = 1 - deviance(m) / deviance(lm(reformulate(dummies, "y"), panel, weights = weights)),
       fitted = unname(fitted(m)), leverage = unname(hatvalues(m)),
       confidence = ahead("confidence"), prediction = ahead("prediction"))
}
counts <- function(absorb) {
  m <- glm(reformulate(c("x", "g", "offset(log(z))", paste0("factor(", absorb, ")")), "visits"), poisson, panel,
           control = list(epsilon = 1e-13))
  list(absorb = I(absorb), estimates = unname(coef(m)[slopes(m)]), classical = errors(m, vcov(m)), df = m$df.residual,
       deviance = deviance(m), aic = AIC(m), fitted = unname(fitted(m)),
       predicted = unname(predict(m, new, type = "response")))
}

map <- data.frame(east = round(runif(90, 5, 15), 3), north = round(runif(90, 45, 55), 3), x = round(rnorm(90), 3),
                  w = round(runif(90, 0.5, 2), 2), g = sample(1:5, 90, TRUE))
map$y <- round(with(map, x + 0.5 * sin(east) + 0.4 * cos(north) + rnorm(90)), 3)
moran <- function(m, points = cbind(map$east, map$north)) {
  test <- lm.morantest(m, nb2listw(knn2nb(knearneigh(points, k = 8)), style = "W"))
  list(statistic = test$statistic[1], p_value = test$p.value[1], moments = unname(test$estimate))
}
on_globe <- sf::st_as_sf(map, coords = c("east", "north"), crs = 4326)$geometry

write_json(
  list(panel = panel, new = new,
       least_squares = list(with_dummies("firm"), with_dummies(c("firm", "year")),
                            with_dummies(c("year", "firm", "boss"), panel$w)),
       poisson = list(counts("firm"), counts(c("firm", "year"))),
       map = map,
       moran = list(plain = moran(lm(y ~ x, map)), weighted = moran(lm(y ~ x, map, weights = w)),
                    absorbed = moran(lm(y ~ x + factor(g), map)), globe = moran(lm(y ~ x, map), on_globe))),
  "tests/reference/panels.json", auto_unbox = TRUE, digits = I(12), dataframe = "columns", na = "null"
)
