"""The package as users install it, outside the checkout."""

import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.commands import coevo

pytestmark = pytest.mark.deployment


def pip(python, *arguments):
    command = [sys.executable, "-m", "pip", "--python", python, "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True)


def test_a_wheel_and_a_git_url(checkout, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python, command = tmp_path / "env/bin/python", [tmp_path / "env/bin/coevo"]
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
    wheel = next(tmp_path.glob("*.whl"))
    names = {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}
    assert {"py.typed", "LICENSE"} <= names

    # Beside numpy 1, with the newest of all else that pip then chooses.
    old = ["numpy==1.26.4"] if sys.version_info < (3, 13) else []
    pip(python, "install", "--no-compile", wheel, f"pandas=={version('pandas')}", *old)
    assert not list(tmp_path.glob("env/lib/*/site-packages/pyspark*"))
    assert '"coevo-spark[local]"' in coevo("demo", command=command, cwd=tmp_path, status=2)
    api = "from coevo_spark import cnm; print(len(cnm(pd.DataFrame(dict(src=[1], dst=2)))))"
    assert coevo("-c", f"import pandas as pd; {api}", command=[python], cwd=tmp_path) == "2\n"

    pip(python, "install", "--no-compile", f"{wheel}[local]")
    from_wheel = coevo("demo", command=command, cwd=tmp_path)
    assert "weeks before bursts of trust" in " ".join(from_wheel.split())

    pip(python, "uninstall", "--yes", "coevo-spark")
    pip(python, "install", f"coevo-spark[local] @ git+file://localhost{checkout}")
    assert coevo("demo", command=command, cwd=tmp_path) == from_wheel
