# lm, lmtest, car and sandwich behind plumber, with arrays thinned to 2,000 points. The argument is the port.
suppressPackageStartupMessages({ library(plumber); library(lmtest); library(car); library(sandwich) })

diagnose <- function(req) {
  body <- jsonlite::parse_json(rawToChar(req$bodyRaw))
  m <- lm(as.formula(body$model$formula), list2DF(lapply(body$data, unlist)))
  n <- nobs(m); e <- unname(resid(m)); f <- unname(fitted(m))
  infl <- lm.influence(m, do.coef = FALSE)
  r <- unname(rstandard(m, infl))
  shown <- round(seq(1, n, length.out = min(n, 2000)))
  list(
    coefficients = unname(cbind(coef(summary(m)), confint(m), sqrt(diag(vcovHC(m, "HC3"))))),
    vif = unname(vif(m)), reset = resettest(m)$p.value, breusch_pagan = bptest(m)$p.value,
    shapiro_wilk = shapiro.test(head(e, 5000))$p.value, durbin_watson = dwtest(m)$p.value,
    breusch_godfrey = bgtest(m)$p.value,
    rows = lapply(list(f, e, infl$hat, cooks.distance(m, infl)), function(v) unname(v[shown])),
    qq = list(qnorm(ppoints(n))[shown], sort(r)[shown]),
    smooths = lapply(list(e, sqrt(abs(r))), function(y) lapply(lowess(f, y, iter = 0), `[`, shown)))
}

# The body is parsed once, above, so plumber's own parsing is turned off.
register_parser("unparsed", function() function(value, ...) list(), fixed = "application/json")
api <- pr() |>
  pr_get("/readyz", function() "ok") |>
  pr_post("/v1/diagnose", diagnose, parsers = "unparsed", serializer = serializer_json(digits = NA))
pr_run(api, "127.0.0.1", as.integer(commandArgs(TRUE)[1]), docs = FALSE, quiet = TRUE)
