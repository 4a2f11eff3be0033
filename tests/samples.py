"""Data for the tests of checks and verdicts."""

import numpy as np

IN_TIME = {"formula": "y ~ x", "rows_in_time_order": True}


def seeded(count):
    return (np.random.default_rng([11, seed]) for seed in range(count))


def example(api, name, model=None, **options):
    request = api.example(name)
    return api.diagnose(request["data"], request["model"] | (model or {}), **request.get("options", {}), **options)
