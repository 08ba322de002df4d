"""Running the command as a user does."""

import os
import subprocess
import sys

COEVO = [sys.executable, "-m", "coevo_spark"]


def environment(**more):
    """Without what this process's own session has set."""
    ours = ("SPARK_CONNECT", "SPARK_REMOTE", "SAIL_", "RUST_LOG", "GRPC_", "PYSPARK_")
    return {key: it for key, it in os.environ.items() if not key.startswith(ours)} | more


def start(*arguments, command=COEVO, env=None, **options):
    return subprocess.Popen(
        [*command, *map(str, arguments)],
        env=env or environment(),
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def coevo(*arguments, status=0, **options):
    """Gives stdout on success, and otherwise stderr."""
    with start(*arguments, **options) as process:
        out, err = process.communicate(timeout=600)
    assert process.returncode == status, f"status {process.returncode}: {err[-3000:]}"
    if status == 2:
        assert "Traceback" not in err
    return out if status == 0 else err
