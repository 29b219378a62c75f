"""Fitted parts as files. A part is a dataclass of arrays, tables, JSON values and other parts."""

import io
import json
import mmap
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_type_hints

import numpy as np

if TYPE_CHECKING:  # a process that only compiles kernels needs no Polars
    import polars as pl

MAPPED_FROM = 1 << 20
_VALUES = "values.json"


class Part:
    """Gives a dataclass `save` and `load`. Loading maps the files, so it takes the same time at any size."""

    def save(self, folder: Path) -> None:
        import polars as pl

        from cobid.core.arrow import write_table

        assert is_dataclass(self)
        folder.mkdir(parents=True)
        values = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Part):
                value.save(folder / field.name)
            elif isinstance(value, np.ndarray):
                # Unlike np.save, a plain write reports a full disk as such.
                with (folder / f"{field.name}.npy").open("wb") as file:
                    value = np.ascontiguousarray(value)
                    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(value))
                    file.write(value.data)
            elif isinstance(value, pl.DataFrame):
                write_table(value, folder / f"{field.name}.arrow")
            else:
                values[field.name] = value
        (folder / _VALUES).write_text(json.dumps(values), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.from_files({path.relative_to(folder).as_posix(): open_file(path) for path in files_in(folder)})

    @classmethod
    def from_files(cls, files: Mapping[str, memoryview], prefix: str = "") -> Self:
        import polars as pl

        assert is_dataclass(cls)
        values: dict[str, Any] = json.loads(bytes(files[prefix + _VALUES]))
        kinds = get_type_hints(cls)
        for name in [field.name for field in fields(cls) if field.name not in values]:
            if kinds[name] is pl.DataFrame:
                values[name] = read_table(files[f"{prefix}{name}.arrow"])
            elif isinstance(kinds[name], type) and issubclass(kinds[name], Part):
                values[name] = kinds[name].from_files(files, f"{prefix}{name}/")
            else:
                values[name] = _array(files[f"{prefix}{name}.npy"])
        return cls(**values)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def open_file(path: Path) -> memoryview:
    """A file's bytes, which stay readable after it is deleted. Small files are read, as each map holds a descriptor."""
    if path.stat().st_size < MAPPED_FROM:
        return memoryview(bytearray(path.read_bytes()))
    with path.open("rb") as file:
        # Copy-on-write keeps arrays writable in Numba's eyes, so that kernels are not compiled twice.
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))


def _array(data: memoryview) -> Any:
    head = io.BytesIO(data[:4096])
    np.lib.format.read_magic(head)
    shape, _, kind = np.lib.format.read_array_header_1_0(head)
    return np.frombuffer(data, kind, offset=head.tell()).reshape(shape)


def read_table(data: memoryview) -> "pl.DataFrame":
    import polars as pl

    from cobid.core.arrow import mapped_table

    return pl.read_ipc(bytes(data)) if len(data) < MAPPED_FROM else mapped_table(data)
