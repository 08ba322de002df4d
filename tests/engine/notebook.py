"""What a long-lived process does. It prints what it finds as JSON."""

import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import coevo_spark as coevo

STUDY, OUT = map(Path, sys.argv[1:3])


def run(name):
    return coevo.run(STUDY, OUT / name, overwrite=True, report=False)


def rows_in_pandas(name):
    return len(coevo.load(OUT / name).to_pandas("series"))


def rows_on_engine(name):
    return coevo.load(OUT / name).series.count()


def in_fork(step):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(step, ["first"]).get(60)
        except coevo.CoevoError as error:
            return str(error)


def interrupt_once_at_work():
    while not any(OUT.glob("stopped/_coevo_work/*/read/scratch/*/*.parquet")):
        time.sleep(0.002)
    os.kill(os.getpid(), signal.SIGINT)


def has_children():
    try:
        return os.waitpid(-1, os.WNOHANG) is not None
    except ChildProcessError:
        return False


def main():
    first = run("first")
    found = {"engine_inside": "pysail._native" in sys.modules, "children": has_children()}
    found |= {step.__name__: in_fork(step) for step in (rows_in_pandas, rows_on_engine, run)}
    series = first.series
    found["before"] = series.count()
    threading.Thread(target=interrupt_once_at_work).start()
    with suppress(KeyboardInterrupt):
        run("stopped")
    found["stopped"] = not (OUT / "stopped/run.json").exists() and not has_children()
    found["again"] = run("stopped").series.count()
    found["after"] = series.count()
    print(json.dumps(found))


if __name__ == "__main__":
    main()
