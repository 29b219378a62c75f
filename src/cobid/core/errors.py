"""The one exception that users are meant to see."""

from collections.abc import Collection, Iterable
from numbers import Real

from cobid.core.messages import Fix, Message


class CobidError(ValueError):
    """A mistake that the user can put right. The message names the cause and the fix."""

    def __init__(self, cause: str, fix: str | Fix = "") -> None:
        super().__init__(cause, fix)
        self.message = Message(cause, fix)

    def __str__(self) -> str:
        return str(self.message)


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise CobidError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= value <= high:
        raise CobidError(f"{name} must be between {low:,} and {high:,}, not {value!r}.")


def as_texts(name: str, value: str | Iterable[str] | None) -> list[str]:
    """An argument that is one text, several or none."""
    if value is None:
        return []
    texts = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for text in texts:
        if not isinstance(text, str):
            raise CobidError(f"{name} must be text or a list of texts, and {text!r} is not text.")
    return texts
