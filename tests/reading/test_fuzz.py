"""Our own parsers end in a result or a CoevoError, whatever they are given."""

import json
from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coevo_spark import CoevoError, Study
from coevo_spark.cli.init import write_draft
from coevo_spark.reading import files
from coevo_spark.reading.decoding import Decoder, decoded
from coevo_spark.store.locations import Location
from coevo_spark.study import Communities, Groups, Relation, Source
from coevo_spark.timeline.patterns import compile_pattern
from tests.logs import WIDE, activity, read, write

WANTED = {"src": "src", "dst": "dst", "time": "time"}
reusing_fixtures = settings(suppress_health_check=list(HealthCheck))


def soup(*pieces, most=30):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=most).map("".join)


text_files = soup("src", "dst", "time", "src,dst,time\n", *",;\t| \n\r\"'#%=1\ufeff", "{", "}", ":")
scalars = st.one_of(
    st.sampled_from(["state", "activity", "7d", "cnm", "UTC", "../x", "d/M/yyyy", "s3://", ""]),
    *(st.text(max_size=5), st.integers(), st.floats(), st.booleans(), st.dates(), st.times()),
)
RIGHT_VALUES = {
    Study: {
        "period": ["1d", "2w", "1mo"],
        "timezone": ["Asia/Tokyo"],
        "start": ["2006-01-01", date(2006, 1, 1)],
        "end": [datetime(2007, 1, 1, 5)],
        "id_case": ["keep", "ignore"],
        "separate_nodes": [True],
    },
    Relation: {
        "kind": ["state", "activity"],
        "path": ["logs/*.csv"],
        "time": ["when", ["date", "clock"]],
        "directed": [False],
        "min_links": [3],
        "delimiter": [";", "\t"],
        "time_format": ["d/M/yyyy", "epoch_s"],
        "repeats": ["keep", "drop"],
        "split": [",", False],
    },
    Communities: {"methods": ["cnm", ["cpm", "cnm"]], "k": [4], "size_groups": [[5, 3]]},
}


@st.composite
def study_keys(draw):
    """A right study, in which half of the time one key has any value at all."""
    sections = {
        model: draw(
            st.fixed_dictionaries(
                {}, optional={key: st.sampled_from(values) for key, values in keys.items()}
            )
        )
        for model, keys in RIGHT_VALUES.items()
    }
    if draw(st.booleans()):
        model = draw(st.sampled_from(list(sections)))
        key = draw(st.sampled_from([*model.model_fields, *Groups.model_fields]))
        sections[model][key] = draw(scalars | st.lists(scalars, max_size=3))
    relations = {"a": {"kind": "state"} | sections[Relation]}
    return {"relations": relations, "communities": sections[Communities]} | sections[Study]


def share_accepted(examples, check):
    """The share of examples that `check` ends on without a CoevoError."""
    outcomes = []

    @settings(reusing_fixtures, max_examples=200)
    @given(examples)
    def attempt(example):
        outcomes.append(False)
        with suppress(CoevoError):
            check(example)
            outcomes[-1] = True

    attempt()
    return sum(outcomes) / len(outcomes)


def test_study_keys():
    def check(keys):
        study = Study(**keys)
        assert Study(**json.loads(study.model_dump_json())) == study

    assert 0.3 < share_accepted(study_keys(), check) < 0.9


STUDY_LINES = ['period = "1d"', "[relations.a]", 'kind = "state"', 'path = "a.csv"', "[events]"]


@st.composite
def study_files(draw):
    """A right file, with comments and empty lines, and half of the time with something more."""
    lines = list(STUDY_LINES)
    extras = draw(st.lists(st.sampled_from(["", "  ", "# é = [", "\t# path"]), max_size=3))
    if draw(st.booleans()):
        pieces = ("[relations.b]", "[groups]", "relations", "kind", "path", *'="\n[]1#')
        extras.append(draw(soup(*pieces, most=6)))
    for extra in extras:
        lines.insert(draw(st.integers(0, len(lines))), extra)
    return draw(st.sampled_from(["", "\ufeff"])) + draw(st.sampled_from(["\n", "\r\n"])).join(lines)


def test_study_files(tmp_path):
    def check(text):
        study = Study.from_toml(write(tmp_path, text, "study.toml"))
        assert (study.period, study.relations["a"].path) == ("1d", str(tmp_path / "a.csv"))

    assert 0.3 < share_accepted(study_files(), check) < 0.9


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
        parts = Decoder(WANTED, source, Location.of(tmp_path), integers=WANTED).file(0, file)
        assert all(set(WANTED) <= set(part.columns) for part in parts)


@reusing_fixtures
@given(text_files)
def test_drafts_are_valid_studies(tmp_path, text):
    draft = tmp_path / "draft.toml"
    draft.unlink(missing_ok=True)
    try:
        write_draft([str(write(tmp_path, text, "log.csv"))], draft)
    except CoevoError:
        return
    if "open_question" not in draft.read_text():
        assert Study.from_toml(draft).relations


cells = st.text("ab1é ,;\t|'\"", min_size=1, max_size=5).filter(lambda cell: cell == cell.strip())


@reusing_fixtures
@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_quoted_cells_come_back_as_they_were(tmp_path, rows, delimiter):
    lines = (
        delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row)
        for row in [WANTED, *rows]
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
@pytest.mark.slow
def test_time_forms(tmp_path, spark, values):
    rows = [("a", "b", '"' + value.replace('"', "") + '"') for value in values]
    with suppress(CoevoError):
        _, facts = read(
            tmp_path, spark, activity(write(tmp_path, rows), bad_rows="skip"), period="1y"
        )
        assert facts["rows"]["log"]["read"] == len(rows)


@settings(reusing_fixtures, max_examples=12)
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2026, 1, 1)), min_size=1, max_size=20),
    st.sampled_from(
        ["%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%b %d %Y %H:%M:%S", "%Y/%m/%d %X"]
    ),
)
def test_written_times_come_back_as_they_were(tmp_path, spark, moments, form):
    moments = [moment.replace(microsecond=0) for moment in (*moments, datetime(2006, 12, 31))]
    path = write(tmp_path, [("a", "b", moment.strftime(form)) for moment in moments])
    links, _ = read(tmp_path, spark, activity(path), **WIDE)
    assert [link[2] for link in links] == sorted(map(str, moments))
