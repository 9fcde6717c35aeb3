"""Serves the page to this machine's own browser, with a socket for each page's session. It serves no file."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from csnc.base.diagnostics import ProblemError
from csnc.explore.searches import Sections
from csnc.explore.session import Session
from csnc.explore.watched import WatchedFile
from csnc.solve.runtime.watch import WRAP_UP
from csnc.views.web.page import fill

ADDRESS = "127.0.0.1"
LONGEST_COMMAND = 1 << 20  # Bytes.


class _Local(RequestHandler):
    """Another site may reach this port under a name of its own, or from a page of its own. Both are refused."""

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        headers, port = self.request.headers, self.settings["port"]
        host = headers.get("Host", "").lower()
        if host not in (name if port == 80 else f"{name}:{port}" for name in (ADDRESS, "localhost")):
            raise HTTPError(403)
        if headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise HTTPError(403)
        # A link on another page may open this one, which that page then cannot read.
        is_foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if is_foreign and headers.get("Sec-Fetch-Dest") != "document":
            raise HTTPError(403)


class _Page(_Local):
    def get(self) -> None:
        self.write(fill("csnc", {"isLive": True}))


class _Missing(_Local):
    def prepare(self) -> None:
        super().prepare()
        raise HTTPError(404)


class _Socket(_Local, WebSocketHandler):
    session: Session | None = None

    def open(self, *args: str, **kwargs: str) -> None:
        loop = asyncio.get_running_loop()

        def send(sections: Sections) -> None:
            if sections:
                with suppress(RuntimeError):  # The server has ended.
                    loop.call_soon_threadsafe(self._write, json.dumps(sections, separators=(",", ":")))

        self.set_nodelay(True)
        self.session = Session(self.settings["file"], self.settings["seed"], send)
        self.settings["sessions"].add(self.session)

    def _write(self, text: str) -> None:
        with suppress(WebSocketClosedError):
            self.write_message(text).add_done_callback(lambda sent: sent.cancelled() or sent.exception())

    def on_message(self, message: str | bytes) -> None:
        try:
            parts = json.loads(message)
        except (ValueError, RecursionError):
            parts = None
        match parts:
            case {"id": int(number), "command": str(command), "details": dict(details)} if self.session:
                self.session.submit(number, command, details)
            case _:
                self.close(1003, "that is no command")

    def on_close(self) -> None:
        if self.session:
            self.session.close()


def serve(file: WatchedFile, port: int, seed: int, ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `ready` is given the page's address. Port 0 is any that is free."""
    sessions: WeakSet[Session] = WeakSet()

    async def listen() -> None:
        try:
            sockets = bind_sockets(port, ADDRESS)
        except OSError as error:
            message = f"cannot listen on port {port}: {error.strerror}"
            raise ProblemError(message, None, "--port 0 picks a free one") from None
        settings: dict[str, Any] = {"file": file, "seed": seed, "sessions": sessions}
        application = Application(
            [("/", _Page), ("/session", _Socket)],
            port=sockets[0].getsockname()[1],
            default_handler_class=_Missing,
            websocket_max_message_size=LONGEST_COMMAND,
            log_function=lambda handler: None,
            **settings,
        )
        server = HTTPServer(application, max_body_size=LONGEST_COMMAND)
        server.add_sockets(sockets)
        try:
            ready(f"http://{ADDRESS}:{application.settings['port']}/")
            await asyncio.Event().wait()
        finally:
            server.stop()
            await server.close_all_connections()

    with suppress(KeyboardInterrupt):
        asyncio.run(listen())
    for session in list(sessions):
        session.close()
    for session in list(sessions):
        session.wait(WRAP_UP)
