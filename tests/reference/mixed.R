# Writes mixed.json beside this file: lmerTest's numbers for mixed models. Run from the top folder.
# All data are simulated here.
suppressPackageStartupMessages({ library(jsonlite); library(lmerTest); library(emmeans) })
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(1977)

n <- 150
d <- data.frame(site = sample(paste0("s", 1:9), n, TRUE, prob = 3:11), rater = sample(paste0("r", 1:7), n, TRUE),
                plot = sample(c("a", "b", "c"), n, TRUE), x = runif(n, 1, 9), z = rnorm(n), w = runif(n, 0.5, 4),
                g = sample(c("ash", "elm", "oak"), n, TRUE))
effect <- function(group, sd) rnorm(n, 0, sd)[as.integer(factor(group))]
d$height <- effect(d$site, 1)
d$y <- 20 + d$x - d$z + (d$g == "oak") + d$height + effect(d$site, 3) + effect(d$site, 0.5) * d$x + effect(d$rater, 1.5) +
  effect(d$rater, 0.7) * d$z + effect(paste(d$site, d$plot), 1.2) + effect(paste(d$site, d$g), 1) + rnorm(n) / sqrt(d$w)
d$year <- d$x + 2000
d$noise <- ave(rnorm(n), d$site, FUN = function(values) values - 0.8 * mean(values))
numeric <- sapply(d, is.double)
d[numeric] <- lapply(d[numeric], round, 3)

tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
new <- transform(d[1:4, ], x = x + 1, site = c("s1", "s9", "new", "s3"), rater = c("r1", "r2", "r3", "new"))

describe <- function(formula, weights = NULL) {
  call <- list(as.formula(formula), d, control = tight, weights = if (!is.null(weights)) d[[weights]])
  fit <- suppressMessages(do.call(lmer, call))
  table <- coef(summary(fit))
  parts <- as.data.frame(VarCorr(fit))
  sds <- parts[is.na(parts$var2) & parts$grp != "Residual", ]
  pairs <- parts[!is.na(parts$var2), ]
  tests <- anova(fit, type = 2)
  modes <- as.data.frame(ranef(fit))
  modes <- modes[modes$grpvar == "site" & modes$term == "(Intercept)", ]
  rows <- function(count, make) lapply(seq_len(count), make)
  list(
    model = c(list(formula = formula), if (!is.null(weights)) list(weights = weights)),
    fit = list(
      sigma = sigma(fit), log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
      coefficients = rows(nrow(table), function(i) list(
        term = rownames(table)[i], estimate = table[i, 1], std_error = table[i, 2], df = table[i, 3], p_value = table[i, 5]
      )),
      terms = rows(nrow(tests), function(i) list(
        term = rownames(tests)[i], statistic = tests$`F value`[i], df = c(tests$NumDF[i], tests$DenDF[i])
      ))
    ),
    sds = rows(nrow(sds), function(i) list(group = sds$grp[i], term = sds$var1[i], sd = sds$sdcor[i])),
    correlations = I(pairs$sdcor),
    ml_log_likelihood = as.numeric(logLik(refitML(fit))),
    fitted = head(unname(fitted(fit)), 8),
    site_intercepts = list(mode = modes$condval, sd = modes$condsd),
    predictions = unname(predict(fit, new, allow.new.levels = TRUE))
  )
}

cases <- list(
  intercepts = describe("y ~ x + g + height + (1 | site)"),
  slopes = describe("y ~ x * g + z + (x | site)"),
  uncorrelated = describe("y ~ x + z + (x || site)"),
  weighted = describe("y ~ x + z + g + (x | site)", "w"),
  nested = describe("y ~ x + g + height + (1 | site/plot)"),
  crossed = describe("y ~ x + z + g + (x | site) + (z | rater)"),
  nested_and_crossed = describe("y ~ x + z + (1 | site) + (1 | site:plot) + (1 | rater)", "w"),
  category_slopes = describe("y ~ x + g + (g | site)"),
  no_intercepts = describe("y ~ 0 + g + offset(x) + (1 | site) + (0 + z | rater)"),
  zero_variance = describe("noise ~ x + (1 | site)")
)
nested <- lmer(y ~ x + g + height + (1 | site/plot), d, control = tight)
grid <- emmeans(nested, "g", lmer.df = "satterthwaite")
means <- as.data.frame(grid)
contrasts <- as.data.frame(contrast(grid, "revpairwise"))
effects <- list(
  means = list(estimate = means$emmean, std_error = means$SE, ci_low = means$lower.CL),
  contrasts = list(estimate = contrasts$estimate, std_error = contrasts$SE, adjusted_p_value = contrasts$p.value)
)

small <- lmer(y ~ x + (1 | site), d, control = tight)
ratio <- suppressMessages(anova(small, lmer(y ~ x * g + z + (x | site), d, control = tight)))[2, ]
likelihood_ratio <- list(statistic = ratio$Chisq, df = I(ratio$Df), p_value = ratio$`Pr(>Chisq)`)

within <- coef(summary(lmer(y ~ x + ave(x, site) + (1 | site), d, control = tight)))[, 1]

write_json(list(data = d, new_data = new, cases = cases, effects = effects, likelihood_ratio = likelihood_ratio,
                with_group_means = unname(within)), "tests/reference/mixed.json", auto_unbox = TRUE, digits = I(9),
           dataframe = "columns")
