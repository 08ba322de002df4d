import pytest

from coevo_spark import CoevoError
from tests.logs import WIDE, activity, read, run, state, write
from tests.reading.marks import on_each_engine

NOON, DATE = "2006-12-31 13:04:05", "2006-12-31 00:00:00"
SPELLED = {
    "2006-12-31T13:04:05": NOON,
    "2006-12-31 13:04:05.25": f"{NOON}.250000",
    "2006-12-31T13:04:05.123456789Z": f"{NOON}.123456",
    "2006-12-31T18:34:05+05:30": NOON,
    "2006-12-31 08:04:05-05": NOON,
    "2006-12-31 14:04:05 +0100": NOON,
    "2006-12-31 13:04:05 UTC": NOON,
    " 2006/12/31 13:04": "2006-12-31 13:04:00",
    "2006-12-30 24:00:00": DATE,
    "2006-12-31": DATE,
    "20061231": DATE,
    "20061231130405": NOON,
    "200612311304": "2006-12-31 13:04:00",
    "20061231.0": DATE,
    "20061231T130405Z": NOON,
    "31.12.2006 13:04:05": NOON,
    "31/12/06": DATE,
    "12/31/2006 1:04:05 PM": NOON,
    "12/31/2006 12:00 AM": DATE,
    "31-DEC-06 01.04.05.000000 PM": NOON,
    "December 31st, 2006": DATE,
    "Sun, 31 Dec 2006 13:04:05 GMT": NOON,
    "Sun Dec 31 13:04:05 +0000 2006": NOON,
    "31/Dec/2006:14:04:05 +0100": NOON,
    "2006-12": "2006-12-01 00:00:00",
    "2006.0": "2006-01-01 00:00:00",
    "1167570245": NOON,
    "1167570245.5": f"{NOON}.500000",
    "1167570245,5": f"{NOON}.500000",
    "1,167,570,245": NOON,
    "1.167570245e+09": NOON,
    "1167570245000": NOON,
    "1167570245000001": f"{NOON}.000001",
    "1167570245000001999": f"{NOON}.000001",
}
FORMATTED = {
    ("1/2/2006", "d/M/yyyy"): "2006-02-01 00:00:00",
    ("01/02/2006", "M/d/yyyy"): "2006-01-02 00:00:00",
    ("31 Dec 06 at 1:04 pm", "d MMM yy 'at' h:mm a"): "2006-12-31 13:04:00",
    ("2006-12-31T14:04:05+01:00", "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX"): NOON,
    ("31122006", "ddMMyyyy"): DATE,
    ("39082.5", "excel"): "2006-12-31 12:00:00",
    ("-86400", "epoch_s"): "1969-12-31 00:00:00",
    ("2", "elapsed_w"): "1960-01-15 00:00:00",
}


def times(folder, spark, values, study=WIDE, **keys):
    rows = "".join(f"a\t{index:03}\t{value}\n" for index, value in enumerate(values))
    path = write(folder, "src\tdst\ttime\n" + rows)
    return [link[2] for link in read(folder, spark, activity(path, **keys), **study)[0]]


@pytest.mark.parametrize("value", on_each_engine(SPELLED, every=4))
def test_spellings(value, spark, tmp_path):
    assert times(tmp_path, spark, [value]) == [SPELLED[value]]


@pytest.mark.parametrize("case", FORMATTED)
def test_time_format(case, spark, tmp_path):
    assert times(tmp_path, spark, case[:1], time_format=case[1]) == [FORMATTED[case]]


@pytest.mark.each_engine
def test_wall_clock_times_around_daylight_saving(spark, tmp_path):
    values = ["2006-03-26 02:30", "2006-10-29 02:30", "2006-10-29T02:30:00+01:00", "2006-12-31"]
    assert times(tmp_path, spark, values, WIDE | {"timezone": "Europe/Berlin"}) == [
        "2006-03-26 01:30:00",
        "2006-10-29 00:30:00",
        "2006-10-29 01:30:00",
        "2006-12-30 23:00:00",
    ]


@pytest.mark.parametrize("last, first", [("13/2/2006", "2006-02-01"), ("2/13/2006", "2006-01-02")])
def test_one_late_value_settles_day_and_month_for_all(last, first, spark, tmp_path):
    assert times(tmp_path, spark, ["1/2/2006"] * 900 + [last])[0] == f"{first} 00:00:00"


UNCLEAR = {
    (
        "01/02/2006 10:00",
        "03/04/2006 10:00",
    ): r'day or the month.*"d/M/yyyy H:mm" or "M/d/yyyy H:mm"',
    ("01.02.2006",): "day or the month",
    ("13-02-06",): "day or the month",
    ("13/02/2006", "02/13/2006"): "day first in some rows",
    ("1167570245", "1167570245000"): "several units",
    ("0", "17", "365"): "no clear unit.*elapsed_d",
    ("39082", "39090"): "no clear unit.*excel",
    ("0", "9000", "80000000", "900000000", "2000000000"): "no clear unit",
    ("1167570245", "1167570246", "1.16757E+09"): r"(?s)unreadable.*1\.16757E\+09",
    (NOON, NOON, "2006-02-30 00:00:00", "2006-12-31 25:00:00"): "2 of 4 rows",
    (NOON, NOON, "2006-12-31 13:04:05 EST", "1167570245"): "2 of 4 rows",
    ("2006123113", "2007013113"): "yyyyMMddHH",
    ("20061231", "20070131", "0"): "1 of 3 rows",
    ("2006-12-31-13",): "unreadable",
    ("soon",): "time_format",
}


@pytest.mark.parametrize("values", on_each_engine(UNCLEAR, every=9))
def test_what_is_unclear_is_refused(values, spark, tmp_path):
    with pytest.raises(CoevoError, match=UNCLEAR[values]):
        times(tmp_path, spark, values)


def test_seconds_since_the_study_began_have_no_dates(spark, tmp_path):
    path = write(tmp_path, [("a", "b", 5), ("a", "b", 100_000), ("a", "b", 259_000)])
    _, facts = read(tmp_path, spark, activity(path), period="1d", timezone="Asia/Tokyo")
    assert facts["times"]["log"]["dates"] == ["day 0", "day 3"]
    assert facts["complete"] == [True] * 3
    links, _ = read(tmp_path, spark, activity(path), period="1d", start="2006-01-01")
    assert links[0][2] == "2006-01-01 00:00:05"


def test_databases_words_for_no_time_are_no_time(spark, tmp_path):
    rows = "".join(
        f"a,{index},{cell},{cell}\n" for index, cell in enumerate(["NULL", "\\N", "NA", ""])
    )
    path = write(tmp_path, f"src,dst,time,end\n{rows}b,c,{NOON},9999-12-31\n")
    links, _ = read(tmp_path, spark, state(path, until="end"))
    assert [link[2] for link in links] == ["", "", "", "", NOON]


def test_until_takes_its_order_of_day_and_month_from_time(spark, tmp_path):
    path = write(tmp_path, "src,dst,time,end\na,b,13/01/2006,01/02/2006\n")
    assert len(read(tmp_path, spark, state(path, until="end"))[0]) == 1


OPEN_ENDS = [
    ("1136073600", "1167523200", "0"),
    ("1136073600", "1167523200.0", "-1.0"),
    ("20060101", "20061231", "99991231"),
    ("20060101", "20061231", "0"),
    ("2005", "2006", "9999"),
    ("01jan2006", "31dec2006", "."),
]


@pytest.mark.parametrize("case", on_each_engine(OPEN_ENDS, every=6))
def test_marks_for_a_link_that_has_not_ended(case, spark, tmp_path):
    path = write(tmp_path, "src,dst,time,end\na,b,{0},{1}\na,c,{0},{2}\n".format(*case))
    window = {"start": "2004-01-01", "end": "2010-01-01", "period": "3y"}
    log = state(path, until="end", until_inclusive=False, detect=False)
    result = run(tmp_path, spark, {"log": log}, **window)
    assert result.network.where("period = 1").first().links == 1


def test_until_does_not_count_from_the_start_where_time_is_a_date(spark, tmp_path):
    path = write(tmp_path, f"src,dst,time,end\na,b,{NOON},5\na,c,{NOON},9000000\n")
    with pytest.raises(CoevoError, match="'end' has numbers of no clear unit"):
        read(tmp_path, spark, state(path, until="end"), period="1d")


@pytest.mark.parametrize("step, seconds", [(86_400, 86_400), (977, 0)])
def test_resolution_is_that_of_snapshots(step, seconds, spark, tmp_path):
    rows = [("a", index, 1_167_570_245 + index // 3 * step + index % 3) for index in range(90)]
    _, facts = read(tmp_path, spark, activity(write(tmp_path, rows)), period="1d")
    assert facts["times"]["log"]["resolution_seconds"] == seconds


@pytest.mark.each_engine
@pytest.mark.spark35
@pytest.mark.parametrize("last", ["13.03.2006 01:02", "13.3.2006 1:02"])
def test_dates_that_do_not_exist_are_bad_rows(last, spark, tmp_path):
    """Where all values have their parts in the same places, and where they do not."""
    dates = ["29.02.2006", "31.04.2006", "00.01.2006", "01.13.2006", "01.00.2006", "00.00.0000"]
    times = [*(f"{date} 10:00" for date in dates), "13.01.2006 10:60", "29.02.2004 23:59", last]
    path = write(tmp_path, [("a", "b", time) for time in times])
    relation = activity(path, time_format="dd.MM.yyyy HH:mm", bad_rows="skip")
    links, _ = read(tmp_path, spark, relation, start="2004-01-01", end="2007-01-01", period="1y")
    assert [link[2] for link in links] == ["2004-02-29 23:59:00", "2006-03-13 01:02:00"]
