"""Fitted parts as files. A part is a dataclass of arrays, tables, JSON values and other parts."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Self, get_type_hints

import numpy as np
import polars as pl

_VALUES = "values.json"


class Part:
    """Gives a dataclass `save` and `load`. Loading maps the files, so it takes the same time at any size."""

    def save(self, folder: Path) -> None:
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
                value.rechunk().write_ipc(
                    folder / f"{field.name}.arrow",
                    compression="uncompressed",
                    compat_level=pl.CompatLevel.newest(),
                    record_batch_size=max(value.height, 1),
                )
            else:
                values[field.name] = value
        (folder / _VALUES).write_text(json.dumps(values), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        assert is_dataclass(cls)
        values: dict[str, Any] = json.loads((folder / _VALUES).read_text(encoding="utf-8"))
        kinds = get_type_hints(cls)
        for name in (field.name for field in fields(cls) if field.name not in values):
            if kinds[name] is pl.DataFrame:
                values[name] = _map_table(folder / f"{name}.arrow")
            elif isinstance(kinds[name], type) and issubclass(kinds[name], Part):
                values[name] = kinds[name].load(folder / name)
            else:
                # Copy-on-write keeps the array writable in Numba's eyes, so kernels are not compiled twice.
                values[name] = np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))
        return cls(**values)


def _map_table(path: Path) -> pl.DataFrame:
    import pyarrow as pa  # Polars' own reader copies the file into memory

    return pl.DataFrame(pl.from_arrow(pa.ipc.open_file(pa.memory_map(str(path))).read_all(), rechunk=False))
