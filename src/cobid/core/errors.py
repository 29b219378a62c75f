"""The one exception that users are meant to see."""

from collections.abc import Collection


class CobidError(ValueError):
    """A mistake that the user can put right. The message names the cause and the fix."""


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise CobidError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")


def require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise CobidError(f"{name} must be between {low:,} and {high:,}, not {value}.")
