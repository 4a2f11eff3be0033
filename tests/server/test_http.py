import gzip
import json

import pytest

from tests.support import LINE, serving

REQUEST = {"data": LINE, "model": {"formula": "y ~ x"}}
BODY = json.dumps(REQUEST).encode()
# With no timestamp: the bytes are in a test's id, which parallel workers must agree on.
CUT_GZIP = gzip.compress(BODY, mtime=0)[:-20]


def problem(response, status, code):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert len(response.content) < 4000
    assert (response.json()["status"], response.json()["code"]) == (status, code)
    return response.json()


@pytest.mark.parametrize(
    "media", ["application/x-www-form-urlencoded", "text/plain", "application/json; charset=utf-8"]
)
def test_json_is_read_whatever_a_plain_client_calls_it(api, media):
    assert api.post(
        "/v1/diagnose", content=b"\xef\xbb\xbf" + BODY, headers={"content-type": media}
    ).json() == api.diagnose(LINE)


@pytest.mark.parametrize(
    ("method", "path", "content", "headers", "status", "code"),
    [
        ("POST", "/v1/diagnose", BODY[:-9], {}, 400, "unreadable_body"),
        ("POST", "/v1/diagnose", b"", {}, 400, "unreadable_body"),
        ("POST", "/v1/diagnose", b"[" * 5000, {}, 400, "unreadable_body"),
        ("POST", "/v1/diagnose", BODY, {"content-encoding": "gzip"}, 400, "unreadable_body"),
        ("POST", "/v1/diagnose", CUT_GZIP, {"content-encoding": "gzip"}, 400, "unreadable_body"),
        ("POST", "/v1/tables", b"junk", {"content-type": "multipart/form-data; boundary=x"}, 400, "unreadable_body"),
        ("POST", "/v1/diagnose", BODY, {"content-type": "text/csv"}, 415, "unsupported_media_type"),
        ("POST", "/v1/diagnose", BODY, {"content-encoding": "br"}, 415, "unsupported_media_type"),
        ("POST", "/v1/tables", BODY, {}, 415, "unsupported_media_type"),
        ("POST", "/v1/diagnose", b"[1]", {}, 422, "invalid_request"),
        ("POST", "/v1/diagnose?format=docx", BODY, {}, 422, "invalid_request"),
        ("POST", "/v1/checks/shape", BODY, {}, 422, "invalid_request"),
        ("GET", "/v1/diagnose", None, {}, 405, "method_not_allowed"),
        ("GET", "/v1/examples/nothing", None, {}, 404, "not_found"),
        ("GET", "/v2", None, {}, 404, "not_found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_error_is_a_problem(api, method, path, content, headers, status, code):
    problem(api.request(method, path, content=content, headers=headers), status, code)


@pytest.mark.parametrize(
    ("change", "pointer", "said"),
    [
        ({"options": {"alpah": 0.1}}, "/options/alpah", "Did you mean 'alpha'?"),
        ({"model": {"formula": "y ~ x", "alpha": 0.1}}, "/model/alpha", "It belongs in options"),
        ({"formula": "y ~ x"}, "/formula", "It belongs in model"),
        ({"model": {"formula": "y ~ x", "wieghts": "w"}}, "/model/wieghts", "Did you mean 'weights'?"),
        ({"model": "y ~ x"}, "/model", '{"formula": "y ~ x"}'),
        ({"options": {"alpha": True}}, "/options/alpha", "a valid number"),
        ({"options": {"plots": "some"}}, "/options/plots", "'default' or 'all'"),
        (
            {"model": {"formula": "y ~ x", "exclude_rows": [1, -1]}},
            "/model/exclude_rows/1",
            "greater than or equal to 0",
        ),
    ],
)
def test_a_bad_field_is_pointed_at(api, change, pointer, said):
    (fault,) = problem(api.send_json("/v1/diagnose", REQUEST | change), 422, "invalid_request")["errors"]
    assert fault["pointer"] == pointer
    assert said in fault["detail"]


def test_an_error_stays_short_whatever_was_sent(api):
    options = {"語" * 500 + str(i): list(range(500)) for i in range(40)}
    assert (
        len(problem(api.send_json("/v1/diagnose", REQUEST | {"options": options}), 422, "invalid_request")["errors"])
        <= 10
    )


@pytest.mark.parametrize("rows", [12, 2000])
def test_a_column_sent_twice_is_refused(api, rows):
    cells = json.dumps(list(range(rows)))
    body = f'{{"data": {{"x": {cells}, "x": {cells}, "y": {cells}}}, "model": {{"formula": "y ~ x"}}}}'
    assert '"x"' in problem(api.post("/v1/diagnose", content=body), 422, "invalid_request")["detail"]


def test_long_numeric_columns_read_the_same_as_records(api, rng):
    data = {"x": rng.normal(size=600).tolist(), "y": rng.normal(size=600).tolist(), "zip": [100000, 2.5, 7] * 200}
    data |= {"id": [2**60 + i // 6 for i in range(600)], "gappy": [None, 1.5, 2, 4] * 150, "a[0]": [True, False] * 300}
    model = {"formula": "y ~ x + zip + gappy + `a[0]`", "column_types": {"zip": "category"}, "cluster_by": "id"}
    records = [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    assert api.diagnose(data, model, label="zip") == api.diagnose(records, model, label="zip")
    assert "index 0" in api.refusal(data | {"x": [[1.5, 2.5], [], *data["x"][2:]]})["detail"]


@pytest.mark.parametrize("lost", [8, 12, 30, 70])
def test_a_form_cut_short_is_refused(api, lost):
    fields = {"formula": "y ~ x", "file": "x,y\n1,2\n2,5\n3,5\n4,9\n", "options": '{"alpha": 0.01}'}
    parts = [f'--_\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n' for name, text in fields.items()]
    body, headers = "".join([*parts, "--_--\r\n"]), {"content-type": "multipart/form-data; boundary=_"}
    assert api.post("/v1/diagnose/file", content=body, headers=headers).is_success
    problem(api.post("/v1/diagnose/file", content=body[:-lost], headers=headers), 400, "unreadable_body")


def test_a_form_field_sent_twice_is_named(api):
    assert "'sheet' twice" in api.upload("x,y", "/v1/tables", 422, sheet=["a", "b"])["detail"]


def test_an_offer_of_http2_is_declined_and_the_body_kept(api):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABkAAQCAAAAAAIAAAAA"}
    assert api.post("/v1/diagnose", content=BODY, headers=offer).json() == api.diagnose(LINE)


def test_gzip_both_ways(api):
    response = api.post("/v1/diagnose", content=gzip.compress(BODY), headers={"content-encoding": "gzip"})
    plain = api.post("/v1/diagnose", content=BODY, headers={"accept-encoding": "gzip;q=0"})
    assert (response.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert response.content == plain.content


@pytest.mark.parametrize(
    ("query", "accept", "media"),
    [
        ("", "*/*", "application/json"),
        ("", "application/json, text/plain, */*", "application/json"),
        ("", "text/html,application/xml;q=0.9,*/*;q=0.8", "text/html"),
        ("", "application/json;q=0.2, text/plain", "text/plain"),
        ("", "text/*", "text/plain"),
        ("", "text/html;q=0.1, application/*", "application/json"),
        ("", "application/json;q=0, text/html; charset=utf-8; Q=0.5, text/*;q=0.4", "text/html"),
        ("", "image/gif", "application/json"),
        ("", "nonsense", "application/json"),
        ("?format=text", "application/json", "text/plain"),
    ],
)
def test_the_format_is_the_querys_or_else_accepts(api, query, accept, media):
    assert (
        api.post(f"/v1/diagnose{query}", content=BODY, headers={"accept": accept})
        .headers["content-type"]
        .startswith(media)
    )


def test_logs_are_json_with_a_request_id_and_no_data(api):
    body = {"data": LINE | {"x": ["secret-cell", *LINE["x"][1:]]}, "model": {"formula": "y ~ x + `secret-name`"}}
    api.send_json("/secret-path?secret-query", body, headers={"x-request-id": "secret id"})
    response = api.send_json("/v1/diagnose", body, headers={"x-request-id": "trace-17"})
    line = api.log_of(response)
    assert (line["request_id"], line["route"], line["status"]) == ("trace-17", "/v1/diagnose", 422)
    assert "secret" not in api.log + api.get("/metrics").text
    assert all(json.loads(entry)["level"] for entry in api.log.splitlines())


def test_metrics_count_requests(api):
    def count():
        name = 'linecheck_requests_total{route="/v1/lineup",status="200"}'
        return sum(float(line.split()[-1]) for line in api.get("/metrics").text.splitlines() if line.startswith(name))

    before = count()
    api.call("lineup", LINE, "y ~ x")
    assert count() == before + 1


def test_the_page_and_the_reference_load_nothing_from_elsewhere(api):
    for path in ("/", "/docs"):
        assert api.get(path).is_success
        assert "//" not in api.get(path).text


def test_keys_and_other_origins():
    with serving(api_keys="one, two", cors_origins="https://app.example") as api:
        origin = {"origin": "https://app.example"}
        for headers in ({}, {"x-api-key": "three"}, {"authorization": "Bearer"}):
            refused = api.post("/v1/diagnose", content=BODY, headers=headers | origin)
            problem(refused, 401, "unauthorized")
            assert refused.headers["access-control-allow-origin"] == "https://app.example"
        for headers in ({"x-api-key": "one"}, {"authorization": "Bearer two"}):
            assert api.post("/v1/diagnose", content=BODY, headers=headers).is_success
        asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
        assert api.options("/v1/diagnose", headers=asking | origin).is_success
        assert (
            "access-control-allow-origin"
            not in api.get("/healthz", headers={"origin": "https://other.example"}).headers
        )


def test_no_other_origin_is_allowed_by_default(api):
    assert "access-control-allow-origin" not in api.get("/healthz", headers={"origin": "https://app.example"}).headers
