import shutil
from pathlib import Path

import pytest

import coevo_spark as coevo


@pytest.fixture
def old(tmp_path):
    """A result of 0.1.1."""
    archive = Path(__file__).parents[1] / "store/format_1.tar.gz"
    shutil.unpack_archive(archive, tmp_path / "old", filter="data")
    return coevo.load(tmp_path / "old/results")
