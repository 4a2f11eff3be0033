"""The form has its own rules for which settings combine. They must keep within the service's."""

from typing import get_args

import numpy as np

from linecheck.schemas.requests import FamilyName

OFFERS = """async (model) => {
    const choices = await import("/web/model/choices.js");
    const formula = {
        absorbedGroups: model.formula.includes("x | g") ? ["g"] : [],
        randomGroups: model.formula.includes("(1 | g)") ? ["g"] : [],
    };
    const editor = { model, formula };
    const settings = (field, values) => values.map((value) => ({ [field]: value }));
    return [
        ...settings("link", choices.linksFor(editor)),
        ...settings("zeros", choices.zerosFor(editor)),
        ...settings("standard_errors", choices.standardErrorsFor(editor)),
        ...settings("estimator", choices.canUseFirth(editor) ? ["firth"] : []),
        ...settings("variance_by", choices.canStructureErrors(editor) ? ["half"] : []),
        ...settings("formula", choices.canAbsorb(editor, "g") ? ["y ~ x | g"] : []),
        ...settings("formula", choices.canBeRandom(editor, "g") ? ["y ~ x + (1 | g)"] : []),
    ];
}"""


def response(family, rng, levels):
    if family in ("binomial", "quasibinomial"):
        return (rng.uniform(size=len(levels)) < 0.4 + 0.1 * levels).astype(int)
    if family in ("gaussian", "gamma"):
        return rng.gamma(4, np.exp(levels))
    return rng.negative_binomial(3, 3 / (3 + 4 * np.exp(levels))) * (rng.uniform(size=len(levels)) > 0.2)


def test_every_setting_that_is_offered_is_taken(user, page, api, rng):
    user.arrive()
    g, tried = np.repeat(np.arange(12), 20), 0
    table = {"x": rng.uniform(0, 1, 240), "g": [f"g{i}" for i in g], "half": ["a", "b"] * 120}
    for family in get_args(FamilyName):
        y, plain = response(family, rng, rng.uniform(-1, 1, 12)[g]), {"formula": "y ~ x", "family": family}
        grouped = [plain | setting for setting in page.evaluate(OFFERS, plain) if "formula" in setting]
        for model in (plain, *grouped):
            for setting in page.evaluate(OFFERS, model):
                zeros = ("zeros" in setting) * (np.arange(240) % 10 == 0)
                api.call("verdict", table | {"y": np.where(zeros, 0, y)}, model | setting)
                tried += 1
    assert tried > 100
