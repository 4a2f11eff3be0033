"""statsmodels behind FastAPI: no leave-one-out refits, LOWESS with `delta`, arrays thinned to 2,000 points."""

import json
import warnings

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from fastapi import FastAPI, Request, Response
from scipy import stats
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.stats import diagnostic, stattools

MOST_POINTS, SHAPIRO_ROWS = 2000, 5000
app = FastAPI()
warnings.simplefilter("ignore")


@app.get("/readyz")
async def ready() -> None:
    return None


@app.post("/v1/diagnose")
async def diagnose(request: Request) -> Response:
    body = json.loads(await request.body())
    fit = smf.ols(body["model"]["formula"], pd.DataFrame(body.pop("data"))).fit()
    e, fitted, x = fit.resid.to_numpy(), fit.fittedvalues.to_numpy(), fit.model.exog
    influence = fit.get_influence()
    r, shown = influence.resid_studentized_internal, np.linspace(0, len(e) - 1, min(len(e), MOST_POINTS)).astype(int)
    smooths = [lowess(y, fitted, it=0, delta=0.01 * np.ptp(fitted))[shown] for y in (e, np.sqrt(np.abs(r)))]
    answer = {
        "coefficients": [fit.params, fit.bse, fit.pvalues, fit.conf_int(), fit.HC3_se],
        "vif": np.diag(np.linalg.inv(np.corrcoef(x[:, 1:].T))),
        "reset": diagnostic.linear_reset(fit, use_f=True).pvalue,
        "breusch_pagan": diagnostic.het_breuschpagan(e, x)[1],
        "shapiro_wilk": stats.shapiro(e[:SHAPIRO_ROWS]).pvalue,
        "durbin_watson": stattools.durbin_watson(e),
        "breusch_godfrey": diagnostic.acorr_breusch_godfrey(fit, nlags=1)[1],
        "rows": [values[shown] for values in (fitted, e, influence.hat_matrix_diag, influence.cooks_distance[0])],
        "qq": [stats.norm.ppf((shown + 0.5) / len(e)), np.sort(r)[shown]],
        "smooths": smooths,
    }
    return Response(json.dumps(answer, default=lambda value: np.asarray(value).tolist()), media_type="application/json")
