"""The form's controls change their own part of a formula, and leave the rest as it was typed."""

COLUMNS = ["y", "a", "b", "c", "g", "n", "body mass", "log", "df"]
EDITS = [
    ("log(y) ~ log(a)", "withPredictor", ["body mass"], "log(y) ~ log(a) + `body mass`"),
    ("y ~ 1", "withPredictor", ["a"], "y ~ a"),
    ("y ~ a", "withoutPredictor", ["a"], "y ~ 1"),
    ("y ~ a + I(a^2) + b - 1", "withoutPredictor", ["a"], "y ~ b - 1"),
    ("y ~ a * b + a:c", "withoutPredictor", ["a"], "y ~ b"),
    ("y ~ (a + b + c)^2", "withoutPredictor", ["b"], "y ~ (a + c)^2"),
    ("y ~ a + (a | g)", "withoutPredictor", ["a"], "y ~ (1 | g)"),
    ("y ~ a + b | g", "withoutPredictor", ["b"], "y ~ a | g"),
    ("y ~ log(a) + ns(b, df = 3)", "withoutPredictor", ["log"], "y ~ log(a) + ns(b, df = 3)"),
    ("y ~ ns(b, df = 3) + df", "withoutPredictor", ["df"], "y ~ ns(b, df = 3)"),
    ('y ~ I(g == "a + b") + a', "withoutPredictor", ["a"], 'y ~ I(g == "a + b")'),
    ("y ~ . - n - log - df", "withoutPredictor", ["c"], "y ~ a + b + g + `body mass`"),
    ("y ~ a * b", "withShape", ["a", "log"], "y ~ log(a) * b"),
    ("y ~ a + I(a^2)", "withShape", ["a", "curve"], "y ~ ns(a, df = 3)"),
    ("log(y) ~ a + b", "withOutcome", ["a"], "a ~ b"),
    ("gone ~ lost + b", "withOutcome", ["a"], "a ~ b"),
    ("y ~ log(a) + b", "withInteraction", ["a", "b"], "y ~ log(a) + b + log(a):b"),
    ("y ~ a * b", "withoutInteraction", ["a * b"], "y ~ a + b"),
    ("y ~ a", "withTrials", ["n"], "cbind(y, n - y) ~ a"),
    ("y ~ a + offset(log(c))", "withExposure", ["n"], "y ~ a + offset(log(n))"),
    ("y ~ a | g + c", "withGroup", ["g", "a"], "y ~ a + (a | g) | c"),
    ("y ~ a + (1 | g)", "withGroup", ["g", None], "y ~ a"),
]
EDIT = """async ([columns, edits]) => {
  const { Formula } = await import("/web/model/formula.js");
  const table = { columns: columns.map((name) => ({ name })) };
  return edits.map(([text, method, values]) => new Formula(text, table)[method](...values));
}"""


def test_each_edit_touches_only_its_own_part(user, page):
    user.arrive()
    assert page.evaluate(EDIT, [COLUMNS, EDITS]) == [edited for *_, edited in EDITS]


def test_a_half_typed_formula_never_breaks_the_form(user, page):
    user.upload(user.example("sound"))
    user.formula.fill("")
    typed = 'log(`body_mass_g`) ~ (flipper_length_mm || sex) * I(sex == "male") - 1 | sex:'
    user.formula.press_sequentially(typed)
    assert user.formula.input_value() == typed
