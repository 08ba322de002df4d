import sys
from pathlib import Path

import pytest

from tests.commands import start

pytestmark = pytest.mark.deployment


def test_ending_the_jvm_prints_nothing():
    with start(Path(__file__).with_name("lost_jvm.py"), command=[sys.executable]) as process:
        assert process.communicate(timeout=300) == ("", "")
    assert process.returncode == 0
