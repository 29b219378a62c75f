"""Listening for requests until the user stops the server."""

import os
import signal
import socket
from threading import Thread
from types import FrameType

import uvicorn

from cobid.core.errors import CobidError
from cobid.core.progress import note
from cobid.web.agency import Agency
from cobid.web.app import create_app
from cobid.web.guard import Access
from cobid.web.workspace import Workspace


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ctrl+C stops at once, as a thread that is building cannot be interrupted. Every write is whole or absent."""
        if sig == signal.SIGINT:
            os._exit(0)
        super().handle_exit(sig, frame)


def run(served: Workspace | Agency, access: Access, port: int) -> None:
    ipv6 = ":" in access.host
    try:
        listener = socket.create_server((access.host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        raise CobidError(
            f"Cannot listen on {access.host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    # asyncio sets this only on sockets that it made. Without it each small answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{f'[{access.host}]' if ipv6 else access.host}:{listener.getsockname()[1]}"
    if isinstance(served, Workspace):  # while the user opens the browser
        Thread(target=served.prepare, name="cobid-prepare", daemon=True).start()
    app = create_app(served, access)
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, ws="none", timeout_graceful_shutdown=5
    )
    kept = "in each client's folder" if isinstance(served, Agency) else served.folder.database.path
    note(f"Review page: {url}/\nAPI docs:    {url}/docs\nDecisions:   {kept}")
    note("Press Ctrl+C to stop.")
    with listener:
        _Server(config).run([listener])
