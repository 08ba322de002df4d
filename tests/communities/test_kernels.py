"""Compiling, caching and running kernels. What happens once a process is tested in new ones."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest

import coevo_spark
from coevo_spark.communities import kernels
from coevo_spark.communities.kernels import jit
from coevo_spark.communities.methods import CNM, CPM
from coevo_spark.communities.methods.cpm import components
from coevo_spark.store import user_cache
from tests.communities.examples import graph, random_edges

DETECT_IN_THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import coevo_spark
from coevo_spark.communities.kernels import compiled
from coevo_spark.communities.methods.cpm.components import components, join_ends

assert coevo_spark.__file__.startswith(sys.argv[1])
low, high = np.array([[0, 2], [1, 3]], np.int32)
with ThreadPoolExecutor(4) as pool:
    [labels] = set(pool.map(lambda _: str(components(low, high, 4)), range(4)))
print(labels, "compiled" if compiled(join_ends).stats.cache_misses else "loaded")
"""


@pytest.fixture
def install(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(coevo_spark.__file__).parent, tmp_path / "lib/coevo_spark", ignore=ignore)
    return tmp_path / "lib"


def detect(install, cache):
    variables = {"PYTHONPATH": str(install), "COEVO_CACHE_DIR": str(cache)}
    command = [sys.executable, "-B", "-c", DETECT_IN_THREADS, str(install)]
    done = subprocess.run(
        command, env=os.environ | variables, cwd=install.parent, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_zipped_install_compiles_once_and_again_when_a_helper_changes(install, tmp_path):
    def zipped():
        return Path(shutil.make_archive(str(tmp_path / "wheel"), "zip", install)).rename(
            tmp_path / "coevo.whl"
        )

    assert detect(zipped(), tmp_path / "cache") == "[0 0 2 2] compiled"
    assert detect(zipped(), tmp_path / "cache") == "[0 0 2 2] loaded"
    helper = install / "coevo_spark/communities/kernels/union_find.py"
    helper.write_text(helper.read_text().replace("= min(a, b)", "= 0"))
    assert detect(zipped(), tmp_path / "cache") == "[0 0 2 0] compiled"


def test_no_writable_folder_is_needed(install, tmp_path):
    (tmp_path / "file").touch()
    before = set(tmp_path.rglob("*"))
    assert detect(install, tmp_path / "file/cache") == "[0 0 2 2] compiled"
    assert set(tmp_path.rglob("*")) == before


def test_a_read_only_install_is_cached_in_a_folder_that_was_missing(install, tmp_path):
    before = set(install.rglob("*"))
    for path in before:
        path.chmod(0o555)
    assert detect(install, tmp_path / "new/cache") == "[0 0 2 2] compiled"
    assert detect(install, tmp_path / "new/cache") == "[0 0 2 2] loaded"
    assert set(install.rglob("*")) == before  # root could have written all the same


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COEVO_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernels, "_loaded", {})
    return tmp_path / "kernels"


def is_compiled_anew():
    kernels._loaded.clear()
    assert list(CPM(2).detect(graph(["ab", "bc", "xy"])).sizes) == [3, 2]
    return bool(kernels.compiled(components.join_ends).stats.cache_misses)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_file_is_replaced(cache, suffix):
    assert is_compiled_anew()
    [stored] = cache.glob(f"*.{suffix}")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert is_compiled_anew()
    assert not is_compiled_anew()


def test_a_folder_that_refuses_writes_is_still_read(cache, monkeypatch):
    def refuse(*_):
        raise PermissionError

    with monkeypatch.context() as read_only:
        read_only.setattr(os, "replace", refuse)
        assert is_compiled_anew()
    assert not list(cache.iterdir())
    assert is_compiled_anew()
    monkeypatch.setattr(os, "replace", refuse)
    assert not is_compiled_anew()


def test_another_users_cache_is_not_loaded(cache, monkeypatch):
    assert is_compiled_anew()
    monkeypatch.setattr(user_cache, "_is_another_users", lambda _: True)
    assert is_compiled_anew()


def test_damaged_bundled_code_is_not_read(tmp_path, monkeypatch):
    monkeypatch.delenv("COEVO_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    user_cache.write("kernel", b"machine code")
    assert user_cache.read("kernel") == b"machine code"
    [stored] = (tmp_path / "coevo-spark").iterdir()
    stored.write_bytes(stored.read_bytes()[:-1])
    assert user_cache.read("kernel") is None


def test_the_callers_numba_is_left_alone(cache):
    before = dict(vars(numba.config)), dict(os.environ)
    CPM(2).load_kernels()
    assert (dict(vars(numba.config)), dict(os.environ)) == before
    assert list(numba.njit(lambda n: np.arange(n))(2)) == [0, 1]
    assert numba.njit(cache=True)(is_compiled_anew).stats.cache_path != str(cache)


def test_compiling_with_numba_turned_off_names_the_setting(cache, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(coevo_spark.CoevoError, match="NUMBA_DISABLE_JIT"):
        CPM(2).load_kernels()


@pytest.mark.parametrize("k", [2, 3, 4])
def test_load_kernels_loads_all_that_detection_needs(monkeypatch, k):
    monkeypatch.setattr(kernels, "_loaded", {})
    CNM().load_kernels()
    CPM(k).load_kernels()
    monkeypatch.delattr(jit, "load")
    assert all(detect_all(graph(random_edges(1)), [k]))


def test_an_array_of_the_wrong_type_never_reaches_machine_code():
    with pytest.raises(TypeError, match="int64"):
        components.components(np.array([0], np.int64), np.array([1], np.int32), 2)


def detect_all(built, ks=(2, 3, 4, 6)):
    groupings = [method.detect(built) for method in (CNM(), *map(CPM, ks))]
    return [(list(found.node), list(found.sizes)) for found in groupings]


def test_threads_can_share_a_graph():
    shared = graph(edge for seed in range(200) for edge in random_edges(seed))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detect_all, [shared] * 8)) == [detect_all(shared)] * 8


class Checked:
    """An array that refuses an index outside it and a value too large for it."""

    def __init__(self, array):
        self.view = memoryview(array)

    def __len__(self):
        return len(self.view)

    def __getitem__(self, index):
        assert index >= 0
        return self.view[index]

    def __setitem__(self, index, value):
        assert index >= 0
        self.view[index] = value


def checked(value):
    if isinstance(value, tuple):
        return type(value)(*map(checked, value))
    return Checked(value) if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize("seed", range(30))
def test_kernels_stay_inside_their_arrays(monkeypatch, seed):
    """Machine code checks no bounds, so the same functions are run here as plain Python."""
    built = graph(random_edges(seed))
    expected = detect_all(built)
    monkeypatch.setattr(kernels, "_loaded", {})
    monkeypatch.setattr(jit, "load", lambda kernel: lambda *values: kernel(*map(checked, values)))
    assert detect_all(built) == expected
