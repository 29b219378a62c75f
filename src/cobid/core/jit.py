"""How kernels are compiled: on first use, cached on disk, and without the GIL."""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from cobid.core.progress import note

F = TypeVar("F", bound=Callable[..., Any])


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


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which would import all of the compiler before it loads a kernel that is compiled already."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        context = copy(target_context)
        context.refresh = lambda: rtsys.initialize(target_context)
        return super().load_overload(sig, context)


def inline(function: F) -> F:
    """A small helper for the kernels of its own file."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


class _CompileNote(event.Listener):  # type: ignore[misc]
    said = False
    text = "Compiling the kernels that this needs. They are kept for later runs."

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("cobid."):
            self.said = True
            note(self.text)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNote())
