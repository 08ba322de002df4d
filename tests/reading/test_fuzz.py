"""Our own parsers end in a result or a CoevoError, whatever they are given."""

import json
from contextlib import suppress
from datetime import datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coevo_spark import CoevoError, Study
from coevo_spark.cli.init import write_draft
from coevo_spark.reading import files
from coevo_spark.reading.decoding import decode_file, decoded
from coevo_spark.store.locations import Location
from coevo_spark.study import Communities, Groups, Relation, Source
from coevo_spark.timeline.patterns import compile_pattern
from tests.logs import WIDE, activity, read, write

WANTED = {"src": "src", "dst": "dst", "time": "time"}
reusing_fixtures = settings(suppress_health_check=list(HealthCheck))


def soup(*pieces, most=30):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=most).map("".join)


text_files = soup("src", "dst", "time", "src,dst,time\n", *",;\t| \n\r\"'#%=1\ufeff", "{", "}", ":")
keys = st.sampled_from(
    [key for it in (Study, Relation, Groups, Communities) for key in it.model_fields]
)
scalars = st.one_of(
    st.sampled_from(["state", "activity", "7d", "cnm", "UTC", "../x", "d/M/yyyy", "s3://", ""]),
    *(st.text(max_size=5), st.integers(), st.floats(), st.booleans(), st.dates(), st.times()),
)
sections = st.dictionaries(keys, scalars | st.lists(scalars, max_size=3), max_size=5)


@settings(max_examples=200)
@given(sections, sections, sections)
def test_study_keys(top, relation, communities):
    with suppress(CoevoError):
        study = Study(
            **{"relations": {"a": {"kind": "state"} | relation}, "communities": communities} | top
        )
        assert Study(**json.loads(study.model_dump_json())) == study


@reusing_fixtures
@given(
    soup("[relations.a]", "[groups]", "relations", "kind", "path", "=", '"', "\n", "[", "]", "1")
)
def test_study_files(tmp_path, text):
    with suppress(CoevoError):
        assert Study.from_toml(write(tmp_path, text, "study.toml")).relations


@settings(reusing_fixtures, max_examples=400)
@given(
    text_files.map(str.encode) | st.binary(max_size=20),
    st.booleans(),
    st.sampled_from(["csv", "jsonl"]),
)
def test_header_finding(tmp_path, content, named, suffix):
    file = files.find(Location.of(write(tmp_path, content, f"log.{suffix}")))[0]
    source = Source(columns=list(WANTED) if named else None)
    with suppress(CoevoError):
        part = decode_file(file, WANTED, source, Location.of(tmp_path / "staged.parquet"))
        assert part is None or set(WANTED) <= set(part.columns)


@reusing_fixtures
@given(text_files)
def test_drafts_are_valid_studies(tmp_path, text):
    draft = tmp_path / "draft.toml"
    draft.unlink(missing_ok=True)
    try:
        write_draft([str(write(tmp_path, text, "log.csv"))], draft)
    except CoevoError:
        return
    assert list(Study.from_toml(draft).sources) == ["log"]


cells = st.text("ab1é ,;\t|'\"", min_size=1, max_size=5).filter(lambda it: it == it.strip())


@reusing_fixtures
@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_quoted_cells_come_back_as_they_were(tmp_path, rows, delimiter):
    lines = (
        delimiter.join('"' + it.replace('"', '""') + '"' for it in row) for row in [WANTED, *rows]
    )
    file = files.find(Location.of(write(tmp_path, "\n".join(lines), "log.csv")))[0]
    tables = [table.select(list(WANTED)) for table in decoded(file, WANTED, Source())]
    assert [tuple(row.values()) for table in tables for row in table.to_pylist()] == rows


@settings(max_examples=300)
@given(soup(*"yMdHhmsSaEX[]'/(\\ ", "yyyy", "MMM", most=10))
def test_time_patterns(pattern):
    with suppress(ValueError):
        assert "year" in compile_pattern(pattern).parts


times = soup("2006", "12", "31", "0", "9999999999", *"-/.:TZ+e ,", "pm", "Dec", most=9)


@settings(reusing_fixtures, max_examples=50)
@given(st.lists(times, min_size=1, max_size=4))
def test_time_forms(tmp_path, spark, values):
    rows = [("a", "b", '"' + value.replace('"', "") + '"') for value in values]
    with suppress(CoevoError):
        _, facts = read(
            tmp_path, spark, activity(write(tmp_path, rows), bad_rows="skip"), period="1y"
        )
        assert facts["rows"]["log"]["read"] == len(rows)


@settings(reusing_fixtures, max_examples=12)
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2029, 1, 1)), min_size=1, max_size=20),
    st.sampled_from(
        ["%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%b %d %Y %H:%M:%S", "%Y/%m/%d %X"]
    ),
)
def test_written_times_come_back_as_they_were(tmp_path, spark, moments, form):
    moments = [it.replace(microsecond=0) for it in (*moments, datetime(2006, 12, 31))]
    path = write(tmp_path, [("a", "b", it.strftime(form)) for it in moments])
    links, _ = read(tmp_path, spark, activity(path), **WIDE)
    assert [link[2] for link in links] == sorted(map(str, moments))
