"""Clients that stop sending or reading hold nothing for long."""

import json
import select
from contextlib import suppress

import pytest

from tests.support import LINE, head, serving, wait_until

# An answer of about 15 MB, which is more than the kernel's buffers take.
WORDY = json.dumps({"data": LINE, "model": {"formula": "y ~ x"}, "new_data": {"x": [1.5] * 90_000}}).encode()
ASKS_MUCH = head(len(WORDY), "/v1/predict") + WORDY


@pytest.fixture(scope="module")
def impatient():
    with serving(workers=1, client_timeout_seconds=1) as service:
        yield service


def held_bytes(api):
    (line,) = [line for line in api.get("/metrics").text.splitlines() if line.startswith("linecheck_held_bytes")]
    return float(line.split()[1])


def read_to_end(client):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := client.recv(2**20):
            received += chunk
    return received


@pytest.mark.parametrize(
    ("sent", "answers"),
    [
        (b"", 0),
        (head(9)[:30], 0),
        (head(9) + b"{", 0),
        (b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n", 1),
    ],
    ids=["nothing", "half the headers", "half the body", "half of a second request"],
)
def test_a_request_that_stops_short_is_dropped(impatient, sent, answers):
    with impatient.connect() as client:
        client.sendall(sent)
        if answers:
            wait_until(lambda: b'"ok"' in client.recv(1000))
            client.sendall(b"GET /hea")
        assert read_to_end(client) == b""


def test_headers_cannot_be_dripped_for_ever_but_a_body_may_be_slow(impatient):
    with impatient.connect() as dripping, impatient.connect() as slow:
        dripping.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
        slow.sendall(head(12))
        for _ in range(12):
            slow.sendall(b" ")
            with suppress(ConnectionError):
                dripping.sendall(b"a")
            select.select([slow], [], [], 0.2)
        assert select.select([dripping], [], [], 0)[0]
        assert b"400 Bad Request" in slow.recv(1000)


def test_an_unread_answer_is_let_go(impatient):
    with impatient.connect() as client:
        client.sendall(ASKS_MUCH)
        assert client.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: held_bytes(impatient) == 0)
        assert not read_to_end(client).endswith(b"}")


def test_unread_answers_are_bounded_and_no_stalled_client_blocks_sigterm():
    with (
        serving(workers=1, client_timeout_seconds=600, deadline_seconds=600, max_held_bytes=20_000_000) as api,
        api.connect() as reader,
        api.connect() as sender,
    ):
        reader.sendall(ASKS_MUCH)
        sender.sendall(head(9) + b"{")
        wait_until(lambda: held_bytes(api) > 10_000_000)
        refused = api.post("/v1/predict", content=WORDY, headers={"accept-encoding": "identity"})
        assert (refused.status_code, "LINECHECK_MAX_HELD_BYTES" in refused.text) == (503, True)
        api.process.terminate()
        api.process.wait(60)
        assert '"level":"error"' not in api.log
