"""Text → syntax tree, with R's precedence. statsmodels' spellings are read as R's."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from linecheck.errors import ModelError
from linecheck.formula.lags import STEPS_KEYWORDS, read_shift
from linecheck.formula.syntax import ROW_NUMBER, Call, Chain, Constant, Dot, FormulaError, Name, Node, Unary
from linecheck.limits import current_limits, limit_name
from linecheck.prose import quote

MAX_DEPTH = 50
TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)
    | (?P<name>(?:[^\W\d]|\.)(?:[\w.]|[^\s\x00-\xbf\u00d7\u00f7\u2000-\u2bff])*)
    | (?P<backticked>`(?:[^`\\]|\\.)*`)
    | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    | (?P<symbol>\*\*|\|\||%in%|%/?%|::|[<>=!]=|[-+*/^:~(),=<>!&|])
    | (?P<other>\S))""",
    re.VERBOSE | re.DOTALL,
)
ESCAPE = re.compile(r"\\(u[0-9a-cA-C][0-9a-fA-F]{3}|.)", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
# From the loosest to the tightest. The gaps are for ! and for signs.
BINDING = (("|", "||"), ("&",), (), COMPARISONS, ("+", "-"), ("*", "/"), ("%in%", "%%", "%/%"), (":",), (), ("^",))
PRECEDENCE = {operator: level for level, operators in enumerate(BINDING, 1) for operator in operators}
PREFIX_PRECEDENCE = {"!": 3, "+": 9, "-": 9}
R_FUNCTIONS = {
    "C": "factor",
    "absolute": "abs",
    "minimum": "pmin",
    "maximum": "pmax",
    "where": "ifelse",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctanh": "atanh",
    "ceil": "ceiling",
}
# Arguments for which T and F are TRUE and FALSE, and not columns.
SWITCHES = frozenset({"raw", "center", "scale", "intercept", "right", "include.lowest", "labels", "label", "na.rm"})
BOOLEANS = {"TRUE": True, "FALSE": False, "True": True, "False": False}
BACKTICK_HINT = "Put a column name with spaces or symbols in backticks, such as `body mass`."
SYMBOL_HINTS = {
    "$": f"Name a column alone, without its data frame: y, not trial$y. {BACKTICK_HINT}",
    "[": f'Name a column alone: y, not trial[["y"]]. To choose rows, give a subset. {BACKTICK_HINT}',
    **dict.fromkeys("“”‘’", 'Use straight quotes, such as "placebo".'),
    **dict.fromkeys("−–∼˜", "Type - and ~ from the keyboard: text copied from a document has look-alikes."),
}
LOGIC_HINTS = {
    "=": "To compare, write ==.",
    "in": 'To match a list, write g %in% c("a", "b").',
    **dict.fromkeys(("&", "and", "AND", "or", "OR"), "Write a single & for and, and | for or."),
}
# Such as lm(y ~ x, data = trial) or fit <- y ~ x.
WHOLE_CALL = re.compile(r"""\s*[\w.]+\s*(?:<-|=(?!=)|\([^()`~]*~)""")
# These are never taken for a column that differs in case: pi is not the column PI, nor T the column t.
R_CONSTANTS = frozenset({"pi", "T", "F", "NA", "NaN", "NULL"})
ColumnName = Callable[[str], str]
"""From a name as it was typed to the column that it means."""


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse_formula(text: str, column_name: ColumnName = str) -> tuple[Node, Node]:
    """The two sides of `response ~ terms`."""
    if WHOLE_CALL.match(text):
        raise ModelError(
            "Give only the formula, such as y ~ x, without the call or assignment around it.", cause="bad_formula"
        )
    parser = _Parser(text, column_name)
    if not any(token.kind == "~" for token in parser.tokens[1:]):
        raise ModelError("A formula needs a response, a ~ and predictors, such as y ~ x.", cause="bad_formula")
    response = parser.expression()
    parser.expect("~")
    terms = parser.expression()
    if parser.next.kind == "~":
        raise FormulaError("A formula has one ~", parser.next.position, "Instrumental variables are not supported.")
    parser.expect("end")
    return response, terms


def parse_expression(text: str, column_name: ColumnName = str) -> Node:
    parser = _Parser(text, column_name)
    node = parser.expression()
    parser.expect("end")
    return node


def _tokens(text: str) -> list[Token]:
    if len(text) > (limit := current_limits().max_formula_length):
        raise ModelError(
            f"The text has {len(text):,} characters; the limit is {limit:,} ({limit_name('max_formula_length')}). "
            "For many columns, use y ~ . or give a list of predictors.",
            cause="too_large",
        )
    tokens = []
    for match in TOKEN.finditer(text.rstrip()):
        kind = str(match.lastgroup)
        word, position = match[kind], match.start(kind)
        if kind == "other":
            if word in "`\"'":
                raise FormulaError(f"The quote {word} is never closed", position)
            raise FormulaError(f"Unexpected {quote(word)}", position, SYMBOL_HINTS.get(word, BACKTICK_HINT))
        if kind == "symbol":
            kind = "^" if word == "**" else word
        tokens.append(Token(kind, word, position))
    return [*tokens, Token("end", "", len(text))]


def _unquote(word: str) -> str:
    return ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else ESCAPED.get(m[1], m[1]), word[1:-1])


class _Parser:
    def __init__(self, text: str, column_name: ColumnName) -> None:
        self.tokens = _tokens(text)
        self.column_name = column_name
        self.at = 0
        self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def accept(self, kind: str) -> bool:
        found = self.next.kind == kind
        self.at += found
        return found

    def expect(self, kind: str) -> None:
        if not self.accept(kind):
            raise self.unexpected("an operator" if kind == "end" else quote(kind))

    def unexpected(self, wanted: str) -> FormulaError:
        token = self.next
        found = "the end" if token.kind == "end" else quote(token.text)
        hint = BACKTICK_HINT if token.kind in ("name", "number", "(") else ""
        return FormulaError(f"Expected {wanted} but found {found}", token.position, LOGIC_HINTS.get(token.text, hint))

    def expression(self, above: int = 0) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise FormulaError(f"The nesting is deeper than the limit of {MAX_DEPTH}", self.next.position)
        node = self.operand()
        while (level := PRECEDENCE.get(self.next.kind, 0)) > above:
            position, rest = self.next.position, []
            while PRECEDENCE.get(operator := self.next.kind) == level:
                self.at += 1
                # Powers group to the right.
                rest.append((operator, self.expression(level - (operator == "^"))))
            node = Chain(node, tuple(rest), position=position)
        self.depth -= 1
        return node

    def operand(self) -> Node:
        kind, word, position = self.next
        if kind not in ("number", "string", "backticked", "name", "(", *PREFIX_PRECEDENCE):
            raise self.unexpected("a column, number or function")
        self.at += 1
        if kind in PREFIX_PRECEDENCE:
            return Unary(kind, self.expression(PREFIX_PRECEDENCE[kind]), position=position)
        if kind == "(":
            inner = self.expression()
            self.expect(")")
            return Unary("(", inner, position=position)
        if kind == "number":
            if (value := float(word.removesuffix("L"))) > 1e300:
                raise FormulaError("The number is too large", position)
            return Constant(value, position=position)
        if kind == "string":
            return Constant(_unquote(word), position=position)
        if kind == "backticked":
            return Name(self.column_name(_unquote(word)), position=position)
        if self.accept("::"):
            function = self.next.text
            self.expect("name")
            self.expect("(")
            return self.call(function, position, package=f"{word}::")
        if self.accept("("):
            return self.call(word, position)
        if word in ("Inf", "np.inf"):
            return Constant(math.inf, position=position)
        if word in BOOLEANS:
            return Constant(BOOLEANS[word], position=position)
        if word == ".":
            return Dot(position=position)
        word = "pi" if word == "np.pi" else word
        return Name(word if word in R_CONSTANTS else self.column_name(word), position=position)

    def call(self, word: str, position: int, package: str = "") -> Node:
        arguments: list[tuple[str | None, Node]] = []
        while not self.accept(")"):
            if arguments and not self.accept(","):
                raise self.unexpected("',' or ')'")
            keyword = None
            if self.next.kind == "name" and self.tokens[self.at + 1].kind == "=":
                keyword = self.next.text
                self.at += 2
            argument = self.expression()
            if keyword in SWITCHES and argument.text in ("T", "F"):
                argument = Constant(argument.text == "T")
            arguments.append((keyword, argument))
        match word, arguments:
            case "Q", [(None, Constant(str(name)))]:
                return Name(self.column_name(name), position=position)
            case "Q", _:
                raise FormulaError("Q() takes one quoted column name", position)
            case "row_number", []:
                return Name(ROW_NUMBER.name, position=position)
            case "row_number", _:
                raise FormulaError("row_number() takes no arguments", position)
        function = word.removeprefix("np.").removeprefix("numpy.")
        call = Call(R_FUNCTIONS.get(function, function), tuple(arguments), package=package, position=position)
        return read_shift(call) if function in STEPS_KEYWORDS else call
