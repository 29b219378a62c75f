"""Work space for kernels, kept per thread, so that a small query does not pay for a large index."""

import threading

import numpy as np

from cobid.core.arrays import Array

_own = threading.local()


def zeros(size: int, which: int = 0) -> Array:
    """At least `size` int32 zeros, which the kernel must leave as zeros. `which` tells apart two held at once."""
    held: dict[int, Array] = _own.__dict__.setdefault("held", {})
    if which not in held or len(held[which]) < size:
        held[which] = np.zeros(size, np.int32)
    return held[which]
