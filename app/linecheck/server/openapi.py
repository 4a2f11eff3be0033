"""The OpenAPI document: FastAPI's, plus the bodies, errors and examples that it cannot see."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import orjson
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter
from pydantic.json_schema import models_json_schema

from linecheck import errors
from linecheck.checks.registry import CHECKS
from linecheck.render.formats import MEDIA_TYPES, formats_of
from linecheck.render.tidy import TABLES
from linecheck.schemas.base import AnswerPart
from linecheck.schemas.problem import Problem, problem_of, problem_with
from linecheck.schemas.validation import PARTS
from linecheck.server.jobs import BUG, ENDPOINTS
from linecheck.server.problems import MEDIA_TYPE
from linecheck.server.samples import SAMPLE_REQUESTS, sample_answer
from linecheck.server.vocabularies import list_vocabularies

Json = dict[str, Any]
REF = "#/components/schemas/{model}"
ERRORS: list[errors.InputError | errors.ServerError] = [
    errors.UnreadableBody("The body is not JSON: EOF while parsing an object at line 1 column 9."),
    errors.Unauthorized("Send a valid key as 'Authorization: Bearer <key>' or 'X-API-Key: <key>'."),
    errors.LimitError(
        "Too many rows: 3,000,000, where the limit is 2,000,000 (LINECHECK_MAX_ROWS). Use less data.", "/data"
    ),
    errors.UnsupportedMedia("This endpoint takes JSON, not 'text/csv'. Upload files to /v1/diagnose/file."),
    errors.ModelError("There is no column 'sped' at character 8. Did you mean 'speed'?", "/model/formula"),
    errors.Failure(BUG),
    errors.NotInstalled("PNG and PDF need the images extra: pip install 'linecheck[images]'. SVG does not."),
    errors.Busy("Every worker is busy and the queue is full (LINECHECK_MAX_QUEUE). Try again shortly."),
    errors.PastDeadline("No answer was ready in 120 s (LINECHECK_DEADLINE_SECONDS). Ask for less."),
]
REFUSALS = [problem_of(error) for error in ERRORS]
KEYS = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "Needed only if LINECHECK_API_KEYS is set."},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key", "description": "The same keys."},
}


def document(app: FastAPI) -> Json:
    spec = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    schemas = spec["components"]["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        del schemas[unused]
    requests = models_json_schema([(e.schema, "validation") for e in ENDPOINTS.values()], ref_template=REF)[1]["$defs"]
    problem = TypeAdapter(Problem).json_schema(ref_template=REF, mode="serialization")
    schemas |= {name: _defaults_in_words(schema) for name, schema in requests.items()} | problem.pop("$defs")
    schemas["Problem"] = problem
    _list_checks(schemas)
    _inherit_descriptions(schemas)
    _prefill_forms(schemas)
    list_vocabularies(schemas)
    spec["components"] |= {
        "schemas": dict(sorted(schemas.items())),
        "responses": {f"Problem{refusal.status}": _problem(refusal) for refusal in REFUSALS},
        "securitySchemes": KEYS,
    }
    for operations in spec["paths"].values():
        for operation in operations.values():
            _complete(operation)
    return spec


def _list_checks(schemas: Json) -> None:
    """The schemas do not know which checks there are; the registry does."""
    checks = sorted(CHECKS.values(), key=lambda check: check.place)
    for answer in {check.answer for check in checks if check.answer.__name__ not in schemas}:
        schema = TypeAdapter(answer).json_schema(ref_template=REF, mode="serialization")
        for name, part in (schema.pop("$defs", {}) | {answer.__name__: schema}).items():
            schemas.setdefault(name, part)
    schemas["Checks"] = {
        "title": "Checks",
        "description": "The checks that apply to the model.",
        "type": "object",
        "properties": {
            c.name: {"$ref": REF.format(model=c.answer.__name__), "description": c.question} for c in checks
        },
        "required": [check.name for check in checks if not check.needs],
    }
    report = schemas["Report"]["properties"]
    report["checks"] = {"$ref": REF.format(model="Checks"), "description": report["checks"]["description"]}


def _complete(operation: Json) -> None:
    name, responses = operation["operationId"], operation["responses"]
    responses.pop("422", None)
    responses["200"]["description"] = "The answer."
    content = responses["200"]["content"]
    if (sample := sample_answer(name)) is not None:
        content["application/json"]["example"] = sample
    if name == "get_example":
        kinds = [{"$ref": REF.format(model=kind)} for kind in ("DiagnoseRequest", "ValidateRequest")]
        content["application/json"]["schema"] = {"anyOf": kinds}
        responses["404"] = _problem(problem_with("not_found", "There is no such example. Did you mean 'curved'?"))
    if name == "readyz":
        responses["503"] = {"$ref": "#/components/responses/Problem503"}
    if name not in ENDPOINTS:
        return
    endpoint = ENDPOINTS[name]
    content |= {MEDIA_TYPES[other]: {"schema": {"type": "string"}} for other in formats_of(endpoint.answer)[1:]}
    operation["parameters"] = [*operation.get("parameters", ()), *_query(endpoint.answer)]
    body: Json = {"schema": {"$ref": REF.format(model=endpoint.schema.__name__)}, "example": SAMPLE_REQUESTS[name]}
    if endpoint.takes_form and endpoint.json_fields:
        # Without this a client would send a list as one part for each item.
        body["encoding"] = {field: {"contentType": "application/json"} for field in endpoint.json_fields}
    media = "multipart/form-data" if endpoint.takes_form else "application/json"
    operation["requestBody"] = {"required": True, "content": {media: body}}
    operation["security"] = [{}, *({scheme: []} for scheme in KEYS)]
    responses |= {str(r.status): {"$ref": f"#/components/responses/Problem{r.status}"} for r in REFUSALS}


def _query(answer: type) -> Iterator[Json]:
    def parameter(name: str, description: str, **schema: Any) -> Json:
        return {"name": name, "in": "query", "description": description, "schema": {"type": "string", **schema}}

    formats = formats_of(answer)
    yield parameter("format", "The answer's format. Otherwise `Accept` decides, then JSON.", enum=list(formats))
    if len(TABLES.get(answer, ())) > 1:
        yield parameter("part", "Which table a CSV holds. Otherwise the first.", enum=list(TABLES[answer]))
    if "svg" in formats:
        yield parameter("plot", "The id or the kind of plot that an image shows. Otherwise the overview.")


def _problem(refusal: Problem) -> Json:
    example = orjson.loads(orjson.dumps(refusal))
    content = {MEDIA_TYPE: {"schema": {"$ref": REF.format(model="Problem")}, "example": example}}
    retry = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    title = "The data, model or options cannot be used" if refusal.status == 422 else refusal.title
    return {"description": f"{title}.", "content": content} | ({"headers": retry} if refusal.status == 503 else {})


def _defaults_in_words(schema: Json) -> Json:
    """Client generators make a field with a `default` required."""
    for field in schema.get("properties", {}).values():
        if (default := field.pop("default", None)) is not None and not isinstance(default, dict):
            field["description"] += f" Default: `{orjson.dumps(default).decode()}`."
    return schema


def _prefill_forms(schemas: Json) -> None:
    """Swagger UI fills a form from each field's own example, and makes one up (`sheet=string`) where there is none.

    It cannot show a blank list, so the samples give every list a value.
    """
    for name, endpoint in ENDPOINTS.items():
        for field, about in schemas[endpoint.schema.__name__]["properties"].items() if endpoint.takes_form else ():
            if field != "file":
                blank = {} if field in PARTS else ""
                about.setdefault("examples", [SAMPLE_REQUESTS[name].get(field, blank)])


def _inherit_descriptions(schemas: Json) -> None:
    """pydantic reads a dataclass's own field docstrings, but not those of its parents."""
    parents = [AnswerPart]
    while parents:
        parent = parents.pop()
        # The library's results are subclasses too, of the same names, but add no fields.
        children = [child for child in parent.__subclasses__() if "__dataclass_fields__" in vars(child)]
        parents += children
        heirs = [child.__name__ for child in children if child.__name__ in schemas]
        if heirs and parent is not AnswerPart:
            known = schemas.get(parent.__name__) or TypeAdapter(parent).json_schema()
            for heir, (field, about) in product(heirs, known["properties"].items()):
                schemas[heir]["properties"][field].setdefault("description", about["description"])
