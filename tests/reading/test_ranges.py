"""A large text file is decoded in ranges, and gives the rows of the whole."""

import random
from collections import Counter

import pyarrow.parquet as pq
import pytest

from coevo_spark import CoevoError
from coevo_spark.engine.choice import choose
from coevo_spark.reading import decoding, files
from coevo_spark.reading.formats import streams, text
from coevo_spark.store.locations import Location
from coevo_spark.study import Source
from tests.logs import activity, day, write
from tests.reading.reader import read_sources

WANTED = {"src": "src", "dst": "dst"}
ON_ONE_LINE = ["1", "22", "007", "é", '"a,b"', '"say ""hi"""', '5" disk', "", "x,y,z"]
OVER_LINES = ['"a\nb"', '"a\r\n1,2"', '"\n\n"', '"never closed']


def decoded_rows(engine, path, folder):
    """The rows or the refusal, and the count of parts."""
    decoder = decoding.Decoder(WANTED, Source(), Location.of(folder))
    try:
        parts = decoder.files(engine, dict(enumerate(files.find(Location.of(path)))))
    except CoevoError as error:
        return str(error), 0
    rows = (row for part in parts for row in pq.read_table(part.place.path).to_pylist())
    return Counter(tuple(row.values()) for row in rows), len(parts)


@pytest.mark.parametrize("seed", range(40))
def test_ranges_give_the_rows_of_the_whole_file(seed, spark, tmp_path, monkeypatch):
    draw = random.Random(seed)
    lines = [f"{row},{draw.choice(ON_ONE_LINE)},{draw.choice(ON_ONE_LINE)}" for row in range(30)]
    if has_breaks := seed % 2:
        lines[draw.randrange(25, 30)] = f"1,{draw.choice(ON_ONE_LINE)},{draw.choice(OVER_LINES)}"
    end = draw.choice(["\n", "\r\n"])
    content = end.join(["A title", "src,dst,note", *lines]) + draw.choice([end, ""])
    path = write(tmp_path, content.encode(draw.choice(["utf-8", "utf-8-sig"])), "log.csv")
    monkeypatch.setattr(text, "MAX_LINE_BYTES", 12)  # a range is then several blocks
    whole, _ = decoded_rows(choose(spark), path, tmp_path / "whole")
    monkeypatch.setattr(streams, "_RANGE_BYTES", draw.choice([7, 30, 100]))
    rows, parts = decoded_rows(choose(spark), path, tmp_path / "ranges")
    assert rows == whole
    assert has_breaks or (parts > 3 and rows.total() == 30)


def test_other_encodings_are_not_cut(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_RANGE_BYTES", 7)
    path = write(tmp_path, ("src,dst\n" + "\u010a,b\n" * 9).encode("utf-16"), "log.csv")
    assert decoded_rows(choose(spark), path, tmp_path / "out") == ({("\u010a", "b", None): 9}, 1)


@pytest.mark.each_engine
def test_executors_decode_the_ranges_of_one_file(spark, tmp_path, monkeypatch):
    """Ids are integers in some ranges and text in others."""
    pairs = [(str(node), "07" if node > 25 else "8") for node in range(10, 30)]
    path = write(tmp_path, [(*pair, day(0)) for pair in pairs])
    calls, on_executors = [], decoding.Decoder._on_executors
    monkeypatch.setattr(streams, "_RANGE_BYTES", 100)
    monkeypatch.setattr(decoding, "_suits_executors", lambda _, jobs: bool(jobs))
    monkeypatch.setattr(
        decoding.Decoder,
        "_on_executors",
        lambda *given: calls.append(found := on_executors(*given)) or found,
    )
    assert read_sources(tmp_path, spark, log=activity(path)).pairs() == pairs
    assert len(calls) == 1 and len(calls[0]) > 3


def test_only_plain_digits_are_taken_for_integers(spark, tmp_path):
    for number, odd in enumerate(["007", "+7", "-0", "0x7", str(2**63), "\u0667"]):
        pairs = sorted([("7", "0"), (odd, "0")])
        path = write(tmp_path, [(*pair, day(0)) for pair in pairs], f"{number}.csv")
        other = write(tmp_path, [("7", "0", day(0))], "other.csv")
        found = read_sources(tmp_path, spark, log=activity(path), other=activity(other))
        assert (found.pairs(), found.pairs("other")) == (pairs, [("7", "0")])
