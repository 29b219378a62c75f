"""Notes and progress, sent to whichever interface is listening."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from cobid.core.messages import Fix, Interface, Message

Advance = Callable[[float], None]


class Listener:
    """Logs notes and ignores progress. The command line and the web page override both."""

    interface: Interface = "program"

    def note(self, message: Message) -> None:
        logging.getLogger("cobid").warning(str(message))

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Advance]:
        yield lambda _amount: None


class Silent(Listener):
    def note(self, message: Message) -> None:
        pass


class Notes(Listener):
    """Keeps each note once."""

    def __init__(self, interface: Interface = "program") -> None:
        self.interface = interface
        self.notes: list[Message] = []

    def note(self, message: Message) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def worded(self) -> list[str]:
        return [message.worded(self.interface) for message in self.notes]


_DEFAULT = Listener()
_listener: ContextVar[Listener] = ContextVar("listener", default=_DEFAULT)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def note(cause: str, fix: str | Fix = "") -> None:
    """Tell the user something about the result: why it is empty, what was left out."""
    _listener.get().note(Message(cause, fix))


def aside(cause: str) -> None:
    """A remark on the run, which is no part of a result's notes."""
    listener = _listener.get()
    (_DEFAULT if isinstance(listener, Notes) else listener).note(Message(cause))


def worded(cause: str, fix: str | Fix) -> str:
    """A message as text for whoever is listening, where it must go in a table's cell."""
    return Message(cause, fix).worded(_listener.get().interface)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """Mark a long step. Call the yielded function with each amount of `total` done."""
    with _listener.get().task(description, total) as advance:
        yield advance
