"""Vega, Vega-Lite and Vega-Embed as one script, from the installed vl-convert."""

import subprocess
import sys
import threading
from functools import cache
from importlib.metadata import version

from coevo_spark.store import user_cache

_BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
_bundling = threading.Lock()


@cache
def vega_script() -> str:
    """Bundling takes over a second, so the script is kept in the user's cache folder."""
    name = f"vega-{version('vl-convert-python')}.js"
    with _bundling:
        if (script := user_cache.read(name)) is None:
            script = _bundle()
            user_cache.write(name, script)
    return script.decode().replace("</script", "<\\/script")


def _bundle() -> bytes:
    """In a process of its own if possible: the bundler would stall this one's other threads."""
    try:
        command = [sys.executable, "-P", "-c", _BUNDLE]
        return subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        import vl_convert

        return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]
