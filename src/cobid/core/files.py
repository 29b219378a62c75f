"""Writing files so that a failure loses nothing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cobid.core.errors import CobidError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only once it is whole and on disk."""
    if path.is_dir():
        raise CobidError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        yield path
        return
    if not path.parent.is_dir():
        raise CobidError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    path = path.resolve()
    draft = path.with_name(f".{path.stem}.{os.urandom(4).hex()}.part")
    try:
        yield draft
        flush(draft)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def refuse_overwriting(output: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs, or an existing file inside an input folder."""
    if output is None or not output.exists():
        return
    for source in inputs:
        if source.exists() and (output.samefile(source) or source.resolve() in output.resolve().parents):
            raise CobidError(f"{output} is part of the input, and would be overwritten. Choose another name for -o.")
