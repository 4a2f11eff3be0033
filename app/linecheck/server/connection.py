"""An HTTP connection that gives up on a client who stops sending or reading.

It is built on uvicorn's h11 parser, because its httptools one loses the body of a request that offers `Upgrade: h2c`,
as Java's client and `curl --http2` do.
"""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from linecheck.server.settings import get_settings

CHECK_EVERY_SECONDS = 0.5
PATIENCE_WHEN_STOPPING_SECONDS = 3


class Connection(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._patience = get_settings().client_timeout_seconds
        self._progress_at = self._all_sent_at = self.loop.time()
        self._unsent = 0
        self._next_check = self.loop.call_later(CHECK_EVERY_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        # Only a body counts as progress, so that headers cannot be dripped for ever.
        if self._has_request() and self.cycle.more_body:
            self._progress_at = self.loop.time()

    def resume_writing(self) -> None:
        self._progress_at = self.loop.time()
        super().resume_writing()

    def shutdown(self) -> None:
        self._patience = min(self._patience, PATIENCE_WHEN_STOPPING_SECONDS)
        super().shutdown()

    def _unsupported_upgrade_warning(self) -> None:
        """Declining an upgrade is ordinary HTTP, and not worth two lines of log for each request."""

    def _has_request(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _awaits_request(self) -> bool:
        """Between requests, uvicorn's keep-alive timer runs instead, until the next one's first byte."""
        return self.cycle.more_body if self._has_request() else self.timeout_keep_alive_task is None

    def _check(self) -> None:
        now, unsent = self.loop.time(), self.transport.get_write_buffer_size()
        if unsent != self._unsent or not (unsent or self._awaits_request()):
            self._progress_at = now
        if not unsent:
            self._all_sent_at = now
        self._unsent = unsent
        if now - self._progress_at > self._patience or now - self._all_sent_at > get_settings().deadline_seconds:
            # Closing would wait for the client to read what is left.
            self.transport.abort()
        else:
            self._next_check = self.loop.call_later(CHECK_EVERY_SECONDS, self._check)
