"""Random awkward data and models, on every endpoint: the answer is on schema or a clear refusal."""

import jsonschema_rs
import numpy as np
import pytest

NUMBERS = [
    lambda r, n: r.normal(size=n),
    lambda r, n: r.uniform(1, 9, n).round(1),
    lambda r, n: r.lognormal(0, 3, n),
    lambda r, n: r.standard_cauchy(n),
    lambda r, n: r.integers(0, 2, n),
    lambda r, n: r.integers(1, 5, n),
    lambda r, n: r.poisson(0.2, n),
    lambda r, n: np.arange(n),
    lambda r, n: 1.7e12 + np.arange(n) * 1000,
    lambda r, n: r.normal(size=n) * 10.0 ** r.integers(-40, 40),
    lambda r, n: np.where(np.arange(n) == 0, 1e6, r.uniform(size=n)),
    lambda r, n: np.where(np.arange(n) < 2, 5, 1),
    lambda r, n: np.sort(r.exponential(size=n)),
]
RIGHT_SIDES = [
    "x", "x", "x + z", "x * z", "x + g", "x * g", "g", "g * h", "1", "0 + x", "0 + g + x", "poly(x, 3)", "x + I(x^2)",
    "log(x) + z", "x:g", "factor(z) + x", "x + offset(z)", "day + x", "x + z + g + h + day", "I(1/x)", "I(x > z) + x",
]  # fmt: skip
KINDS = [
    ("I({y} > z) ~ {x}", {"family": "binomial"}),
    ("h ~ {x}", {"family": "binomial", "estimator": "firth"}),
    ("I((y > 0) + 3 * (y > 1) + (z > 2)) ~ {x}", {"family": "poisson"}),
    ("I((y > 0) + 9 * (y > 2) + (z > 2)) ~ {x}", {"family": "negative_binomial"}),
    ("abs(y) ~ {x}", {"family": "quasipoisson"}),
    ("I(abs(y) + 0.1) ~ {x}", {"family": "gamma"}),
    ("{y} ~ {x} | g", {}),
    ("{y} ~ {x} | g + h", {"cluster_by": ["g", "z"]}),
    ("{y} ~ {x} + (1 | g)", {}),
    ("{y} ~ {x} + (x | g) + (1 | z)", {}),
    ("{y} ~ {x}", {"coordinates": {"x": "z", "y": "w"}}),
    ("diff({y}) ~ {x} + lag(x)", {"order_by": "day"}),
    ("{y} ~ {x} + ns(x, df = 3)", {"subset": "z > 0"}),
]
EXTRAS = {
    "weights": ["w", "1/w", "abs(x)"],
    "order_by": ["day", "x", "z"],
    "cluster_by": ["g", "h", "z"],
    "standard_errors": ["classical", "hc0", "hc3", "cr2", "newey_west", "ar_hac"],
    "period": [2, 4, 500],
    "every_nth": [2],
}
OPTIONS = {
    "plots": ["all"],
    "tests": ["all"],
    "candidates": ["all", ["z", "h"], ["day", "w"]],
    "group_by": [["h"], ["z", "g"], []],
    "label": ["g", "x"],
    "plot_format": ["vega_lite"],
    "max_points": [10],
    "alpha": [0.5, 1e-6],
    "confidence": [0.01, 0.999999],
    "bins": [1],
    "variance_split": [0],
    "focus": ["x", "x", "g", "x:g", {"variable": "x", "from": 0, "to": 1}],
}


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def some_of(rng, fields, chance):
    return {name: pick(rng, values) for name, values in fields.items() if rng.random() < chance}


def random_request(rng):
    n = pick(rng, [3, 5, 7, 8, 9, 12, 12, 20, 20, 40, 120, 1200])
    x, z, w, e = (pick(rng, NUMBERS)(rng, n).astype(float) for _ in range(4))
    g, h = (np.sort(rng.integers(pick(rng, [2, 3, 8, n]), size=n)) for _ in range(2))
    signal = pick(rng, [0 * x, x, x, x**2, x * z, 3.0 * g, x * g, np.exp(np.tanh(x))])
    y = signal + pick(rng, [e, e, e, e * x, e * (g == 0), 1e-9 * e, 0 * e, np.cumsum(e), np.arange(n) == 1])
    days = np.datetime64("2020-01-01") + rng.permutation(n) * np.timedelta64(pick(rng, [1, 7, 30]), "D")
    data = {"x": x, "z": z, "w": abs(w), "y": y, "g": np.char.add("g", g.astype(str)), "day": days.astype(str)}
    data = {name: values.tolist() for name, values in (data | {"h": rng.permutation(h) % 3 == 0}).items()}
    for name in (name for name in data if rng.random() < 0.08):
        data[name] = [None if rng.random() < 0.3 else cell for cell in data[name]]
    template, kind = pick(rng, KINDS) if rng.random() < 0.5 else ("{y} ~ {x}", {})
    formula = template.format(y=pick(rng, ["y"] * 6 + ["log(y)", "sqrt(abs(y))"]), x=pick(rng, RIGHT_SIDES))
    return {
        "data": data,
        "model": {"formula": formula} | some_of(rng, EXTRAS, 0.17) | kind,
        "options": some_of(rng, OPTIONS, 0.3),
    }


MORE = {
    "/v1/diagnose": lambda body: body,
    "/v1/remedies": lambda body: body,
    "/v1/predict": lambda body: body | {"new_data": {name: cells[:4] for name, cells in body["data"].items()}},
    "/v1/coverage": lambda body: body | {"by": "h" if len(body["model"]) % 2 else "g"},
    "/v1/effects": lambda body: body | ({"by": "g", "pairs": "all"} if len(body["model"]) % 2 else {}),
    "/v1/lineup": lambda body: body | {"kind": "qq" if len(body["model"]) % 2 else "residuals_vs_fitted"},
    "/v1/compare": lambda body: {"data": body["data"], "models": [body["model"], {"formula": "y ~ 1"}]},
}


@pytest.mark.parametrize("path", MORE)
def test_answers_are_on_schema(api, request, path):
    document = api.get("/openapi.json").json()
    schema = document["paths"][path]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    validator = jsonschema_rs.validator_for(schema | {"components": document["components"]})
    faults, answered = {}, 0
    for seed in range(request.config.getoption("--fuzz") * (3 if path == "/v1/diagnose" else 1)):
        body = MORE[path](random_request(np.random.default_rng([seed, len(path)])))
        response = api.send_json(path, body)
        if response.status_code == 200:
            answered += 1
            for error in validator.iter_errors(response.json()):
                faults.setdefault(str([step for step in error.instance_path if isinstance(step, str)]), seed)
            if path == "/v1/diagnose" and seed % 3 == 0:
                response = api.send_json(f"{path}?format={'text' if seed % 2 else 'html'}", body)
        if response.status_code not in (200, 413, 422):
            faults.setdefault(api.trace_of(response), seed)
    assert not faults
    assert answered > 20
