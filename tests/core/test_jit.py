"""The first run, when no kernel is on disk."""

import os
import subprocess
import sys

from cobid.core.progress import Notes, aside, listening

KERNELS = """
from cobid.core.jit import kernel

@kernel
def double(x):
    return 2 * x

def load():
    double(1)
"""
RUN = """
import sys
from kernels import double, load
from cobid.core.jit import compiling_aside

with compiling_aside(double, load):
    print(double(21), len(double.stats.cache_hits), "scipy.linalg" in sys.modules)
"""


def test_another_process_compiles_a_kernel_and_the_user_is_told_once(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    environment = os.environ | {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(tmp_path / "cache"), "COBID_THREADS": "2"}
    for notes in 1, 0:
        done = subprocess.run([sys.executable, "-c", RUN], env=environment, capture_output=True, text=True, check=True)
        assert done.stdout.split() == ["42", "1", "False"]  # from the cache, and without the compiler's imports
        assert done.stderr.count("Compiling") == notes


def test_a_remark_on_the_run_is_no_note_of_the_result(caplog):
    with listening(notes := Notes()):
        aside("Compiling.")
    assert not notes.notes and "Compiling." in caplog.text
