"""What reading hands on to the later stages."""

import itertools
from contextlib import contextmanager

import coevo_spark as coevo
from coevo_spark.pipeline.run import open_run
from coevo_spark.reading import stage as reading

_numbers = itertools.count()


@contextmanager
def kept(folder, spark, frames=None, **keys):
    """The kept rows, and the stage's facts."""
    with open_run(coevo.Study(**keys), folder / f"kept{next(_numbers)}", spark, frames) as runner:
        yield runner.value(reading.ROWS), runner.output(reading.read).facts


def csv_text(header, rows):
    return "".join(f"{line}\n" for line in [header, *(",".join(map(str, row)) for row in rows)])
