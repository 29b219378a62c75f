"""How kernels are compiled: on first use, cached on disk, and without the GIL."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from cobid.core.progress import aside
from cobid.core.threads import thread_count

F = TypeVar("F", bound=Callable[..., Any])
_filling: dict[object, subprocess.Popen[bytes]] = {}  # by a kernel's cache, the process that is filling it


def kernel(function: F) -> F:
    """Compile a hot loop. Kernels that call each other must share a file, or the cache goes stale.

    Pass in the arrays that it fills: allocating in a kernel doubles the time to compile it.
    """
    return _cached(function, fastmath=False)


def fast_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, so that its loops vectorise."""
    return _cached(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def _cached(function: F, fastmath: bool | set[str]) -> F:
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath, no_cfunc_wrapper=True)(function)
    try:
        compiled._cache = _Cache(function)  # beside the source, or in the user's cache folder if that is read-only
    except RuntimeError:
        _CompileNote.text = "Compiling kernels. No folder can keep them: set NUMBA_CACHE_DIR to do this only once."
    return cast(F, compiled)


@contextmanager
def compiling_aside(slow: Any, load: Callable[[], None]) -> Iterator[None]:
    """If the kernel `slow` is not on disk yet, have another process call `load`, which compiles it.

    Numba compiles one kernel at a time in a process. If the other process fails, this one compiles it as usual.
    """
    if thread_count() == 1 or not isinstance(slow._cache, _Cache) or slow._cache.is_filled():
        yield
        return
    _compile_note.say()
    script = f"import gc; gc.disable(); from {load.__module__} import {load.__name__} as load; load(); gc.freeze()"
    with subprocess.Popen([sys.executable, "-Pc", script], stderr=subprocess.DEVNULL) as _filling[slow._cache]:
        try:
            yield
        finally:
            _filling.pop(slow._cache).kill()


class _Cache(FunctionCache):  # type: ignore[misc]
    def is_filled(self) -> bool:
        return bool(self._cache_file._load_index())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if process := _filling.get(self):
            process.wait()
        # Numba's own `refresh` imports all of the compiler, which a kernel from the cache does not need.
        context = copy(target_context)
        context.refresh = lambda: rtsys.initialize(target_context)
        return super().load_overload(sig, context)


def inline(function: F) -> F:
    """A small helper for the kernels of its own file."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


class _CompileNote(event.Listener):  # type: ignore[misc]
    said = False
    text = "Compiling the kernels that this needs. They are kept for later runs."

    def say(self) -> None:
        if not self.said:
            self.said = True
            aside(self.text)

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("cobid."):
            self.say()

    def on_end(self, compiling: Any) -> None:
        pass


_compile_note = _CompileNote()
event.register("numba:compile", _compile_note)
