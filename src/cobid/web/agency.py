"""A folder of clients as the server holds it: a small summary of each, and the data of the few that are in use."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any
from weakref import WeakSet

from cobid.clients import Client, Summary, by_attention, clients_in, kept_summary, summary_of
from cobid.core.errors import CobidError
from cobid.review.errors import NotFound
from cobid.web.workspace import Workspace

KEPT_OPEN = 2  # the clients that were used last, however long ago
IDLE_SECONDS = 10  # after which any other is let go. A page that is on screen asks more often than this


@dataclass
class _Open:
    used: float = 0
    workspace: Workspace | None = None
    opening: Lock = field(default_factory=Lock)
    closing: ExitStack = field(default_factory=ExitStack)


class Agency:
    def __init__(self, folder: Path) -> None:
        if not clients_in(folder):
            raise CobidError(f"{folder} has no subfolders.", "Put each client's downloads in a folder of its own.")
        self.folder = folder
        self._open: dict[str, _Open] = {}
        self._summaries: dict[Client, tuple[str, Summary]] = {}  # with the fingerprint that each is of
        self._changing, self._wanted = Lock(), Event()

    def names(self) -> list[str]:
        return [client.name for client in clients_in(self.folder)]

    def workspace(self, name: str) -> Workspace:
        """The name is only ever compared with the subfolders' own, and no path is made from it."""
        if (client := next((one for one in clients_in(self.folder) if one.name == name), None)) is None:
            raise NotFound("There is no such client.", "Its folder may have been renamed.")
        with self._changing:
            held = self._open.setdefault(name, _Open())
            held.used = monotonic()
        with held.opening:
            if held.workspace is None:
                held.workspace = Workspace([client.path], client.review.path, client=client)
                held.closing.enter_context(held.workspace.kept_current())
            held.used = monotonic()
            return held.workspace

    def in_memory(self) -> list[Workspace]:
        with self._changing:
            return [held.workspace for held in self._open.values() if held.workspace]

    def table(self) -> list[dict[str, Any]]:
        """The rows of `cobid clients`. One that is `pending` is being advised, and has its old figures or none."""
        clients = clients_in(self.folder)
        pending = {client.name for client in clients if not self._is_current(client)}
        if pending:
            self._wanted.set()
        known = [self._summaries.get(one, ("", Summary("", [{"client": one.name}])))[1] for one in clients]
        return [row | {"pending": row["client"] in pending} for row in by_attention(known).to_dicts()]

    def _is_current(self, client: Client) -> bool:
        fingerprint = client.fingerprint()
        if client in self._summaries and self._summaries[client][0] == fingerprint:
            return True
        if kept := kept_summary(client):
            self._summaries[client] = fingerprint, kept
        return kept is not None

    @contextmanager
    def kept_current(self) -> Iterator[None]:
        stop = Event()
        for work in (self._advise, self._let_go):
            Thread(target=work, args=(stop,), name="cobid-clients", daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            self._wanted.set()
            with self._changing:
                for held in self._open.values():
                    held.closing.close()

    def _advise(self, stop: Event) -> None:
        """One client at a time, and only while someone looks at the table."""
        while self._wanted.wait() and not stop.is_set():
            self._wanted.clear()
            with suppress(CobidError, OSError):  # the folder is gone, which `table` tells the user
                for client in clients_in(self.folder):
                    if not stop.is_set() and not self._is_current(client):
                        self._summaries[client] = client.fingerprint(), summary_of(client)

    def _let_go(self, stop: Event) -> None:
        closed: WeakSet[Workspace] = WeakSet()  # a thread or a request may hold one for a while yet
        while not stop.wait(1):
            if closed:
                gc.collect()  # an Index refers to itself
            with self._changing:
                others = sorted(self._open, key=lambda name: -self._open[name].used)[KEPT_OPEN:]
                for name in others:
                    if monotonic() - self._open[name].used > IDLE_SECONDS and not self._open[name].opening.locked():
                        closed.update(filter(None, [self._open[name].workspace]))
                        self._open.pop(name).closing.close()
