"""Times that could be misread without a sign: each is read rightly, or stops the run."""

from datetime import date, datetime, timedelta

import pandas as pd
import pytest

from coevo_spark import CoevoError
from tests.logs import WIDE, activity, read, run, state, write
from tests.reading.marks import on_each_engine
from tests.reading.test_times import times

DAYS = [date(2024, 1, 1) + timedelta(days=n) for n in range(60)]
OPEN = {"period": "7d"}
# Recent enough that they lie in the future when they are counted from 1970 in place of 1960.
LAST_YEAR = datetime(date.today().year - 1, 3, 4, 5, 6, 7)
SECONDS = int((LAST_YEAR - datetime(1960, 1, 1)).total_seconds())


@pytest.mark.parametrize("value, form", [(SECONDS * 1000, "stata_tc"), (SECONDS, "sas_datetime")])
def test_a_count_from_1960_stops_until_it_is_named(value, form, spark, tmp_path):
    with pytest.raises(CoevoError, match=f'in the future.*time_format = "{form}"'):
        times(tmp_path, spark, [value], OPEN)
    assert times(tmp_path, spark, [value], OPEN, time_format=form) == [str(LAST_YEAR)]


def test_the_future_is_allowed_where_the_window_settles_it(spark, tmp_path):
    stray = ["2024-01-01", "2190-01-05"]
    with pytest.raises(CoevoError, match="in the future"):
        times(tmp_path, spark, stray, OPEN)
    assert len(times(tmp_path, spark, stray, {"end": "2024-01-08"})) == 1
    assert len(times(tmp_path, spark, stray[1:], {"start": "2190-01-01"})) == 1


@pytest.mark.parametrize(
    "pattern", on_each_engine(["%y-%b-%d", "%y/%m/%d %H:%M", "%y%b%d"], every=3)
)
def test_a_short_year_in_front_is_not_taken_for_the_day(pattern, spark, tmp_path):
    values = [day.strftime(pattern) for day in DAYS]
    assert times(tmp_path, spark, values) == [f"{day} 00:00:00" for day in DAYS]
    # These could also be 24 January of each year from 2001 to 2020.
    with pytest.raises(CoevoError, match=r"whether the year.*comes first") as stop:
        times(tmp_path, spark, values[:20])
    year_first = str(stop.value).split('"')[-2]
    assert times(tmp_path, spark, values[:1], time_format=year_first) == ["2024-01-01 00:00:00"]


@pytest.mark.parametrize(
    "pattern, form", [("%y%m%d%H%M%S", "yyMMddHHmmss"), ("%d%m%y%H%M", "ddMMyyHHmm")]
)
def test_dates_and_times_without_separators_do_not_pass_as_epochs(pattern, form, spark, tmp_path):
    moments = [datetime(2012, 1, 3) + timedelta(minutes=997 * step) for step in range(12)]
    values = [moment.strftime(pattern) for moment in moments]
    with pytest.raises(CoevoError, match=f'without separators.*"{form}"'):
        times(tmp_path, spark, values)
    assert times(tmp_path, spark, values, time_format=form) == list(map(str, moments))


def test_seasons_do_not_pass_as_months(spark, tmp_path):
    def starts(values, **keys):
        return [time[:7] for time in times(tmp_path, spark, values, **keys)]

    unclear = ["2008-09", "2009-10"]
    with pytest.raises(CoevoError, match=r'seasons or months.*"season".*"yyyy-MM"'):
        starts(unclear)
    assert starts(unclear, time_format="season") == ["2008-01", "2009-01"]
    assert starts(unclear, time_format="season", where="time >= '2009-10'") == ["2009-01"]
    assert starts(unclear, time_format="yyyy-MM") == unclear
    assert starts(["2011-12", "2012-13"]) == ["2011-01", "2012-01"]
    assert starts(["2008-09", "2008-10"]) == ["2008-09", "2008-10"]


def test_epochs_whose_extremes_look_like_dates_are_read(spark, tmp_path):
    assert len(times(tmp_path, spark, [*range(1201010000, 1201020000, 777), 1201020000])) == 14


TICKS = {"dotnet_ticks": 633031670450000000, "filetime": 128120438450000000}


@pytest.mark.parametrize("form", on_each_engine(TICKS, every=2))
def test_ticks_do_not_pass_as_nanoseconds(form, spark, tmp_path):
    with pytest.raises(CoevoError, match=f'time_format to "{form}"'):
        times(tmp_path, spark, [TICKS[form]])
    assert times(tmp_path, spark, [TICKS[form]], time_format=form) == ["2006-12-31 13:04:05"]


def test_a_log_that_is_quiet_at_night_may_have_periods_of_hours(spark, tmp_path):
    rows = [("a", "b", f"{day} {hour}:30") for day in DAYS[:5] for hour in range(10, 16)]
    assert len(read(tmp_path, spark, activity(write(tmp_path, rows)), period="1h")[0]) == 30
    stray = write(tmp_path, [*rows, ("a", "b", "2023-12-01 10:00")])
    with pytest.raises(CoevoError, match="has links in only"):
        read(tmp_path, spark, activity(stray), period="1h")


SOUND = {
    "%d/%m/%y": DAYS,
    "%d-%m-%y": DAYS[12:15],
    "%m/%d/%y": DAYS,
    "%d-%b-%y": DAYS,
    "%d %b %y": DAYS[14:15],
    "%d/%m/%y 0:00": [date(year, month, 15) for year in (2020, 2021) for month in range(1, 13)],
    "%d.%m.%y": [date(year, 1, 1) for year in range(2005, 2020)],
    "%y/%m/%d": [date(1999, 12, 30), date(2000, 1, 2)],
}


@pytest.mark.parametrize("pattern", SOUND)
def test_short_years_in_a_clear_order_are_read(pattern, spark, tmp_path):
    found = times(tmp_path, spark, [day.strftime(pattern) for day in SOUND[pattern]])
    assert found == [f"{day} 00:00:00" for day in SOUND[pattern]]


def test_one_impossible_date_does_not_turn_the_order(spark, tmp_path):
    with pytest.raises(CoevoError, match="1 of 61 rows"):
        times(tmp_path, spark, [*(f"{day:%d/%m/%y}" for day in DAYS), "31/02/24"])


@pytest.mark.parametrize(
    "value, form", [("03/20/65", None), ("20-Mar-65", None), ("650320", "yyMMdd")]
)
def test_a_start_with_a_short_year_is_in_the_past(value, form, spark, tmp_path):
    assert times(tmp_path, spark, [value], time_format=form) == ["1965-03-20 00:00:00"]


def live(folder, spark, rows, window, header="src,dst,time,until", **keys):
    """The live pairs at each period's close."""
    path = write(folder, "\n".join([header, *rows, ""]))
    log = state(path, **{"until": "until", "detect": False} | keys)
    result = run(folder, spark, {"log": log}, **window)
    return [row.links for row in result.network.orderBy("period").collect()]


@pytest.mark.each_engine
def test_an_end_with_a_short_year_follows_its_start(spark, tmp_path):
    rows = ["a,b,03/20/55,03/20/65", "a,c,03/20/55,03/20/15", "a,d,03/20/05,03/20/65"]
    window = {"start": "1940-01-01", "end": "2020-01-01", "period": "20y"}
    assert live(tmp_path, spark, rows, window) == [2, 1, 1, 1]


NO_DATES = {
    ("054826", "231500", "000102"): r'time = \["date", "time"\]',
    ("54826", "231500", "102"): r'time = \["date", "time"\]',
    ("0548", "2315"): r'time = \["date", "time"\]',
    ("05:48:26", "11:15 PM"): r'time = \["date", "time"\]',
    ("01012024", "31012024"): "ddMMyyyy",
}


@pytest.mark.parametrize("values", NO_DATES)
def test_clocks_and_dates_do_not_pass_as_elapsed_seconds(values, spark, tmp_path):
    with pytest.raises(CoevoError, match=NO_DATES[values]):
        times(tmp_path, spark, values, {"period": "1d"})


COLUMNS = {
    "20240125,054826": "2024-01-25 05:48:26",
    "25/01/2024,0548": "2024-01-25 05:48:00",
    "2024-01-25,5:48:26 PM": "2024-01-25 17:48:26",
    "2024-01-25T00:00:00Z,06:48+01:00": "2024-01-25 05:48:00",
    "2024-01-25,20986": "2024-01-25 05:49:46",
    "2024-01-25,0.25": "2024-01-25 06:00:00",
    "2024-01-25,5,8": "2024-01-25 05:08:00",
    "2024,1": "2024-01-01 00:00:00",
    "1949.0,4.0,5.0": "1949-04-05 00:00:00",
    "2024,Jan,25,5": "2024-01-25 05:00:00",
    "2024,1,25,5,8,6.5": "2024-01-25 05:08:06.500000",
}


@pytest.mark.parametrize("cells", on_each_engine(COLUMNS, every=8))
def test_a_time_in_several_columns(cells, spark, tmp_path):
    names = [f"part{index}" for index in range(cells.count(",") + 1)]
    path = write(tmp_path, f"src,dst,{','.join(names)}\na,b,{cells}\n")
    links, _ = read(tmp_path, spark, activity(path, time=names), period="1y")
    assert links == [("a", "b", COLUMNS[cells])]


def test_typed_dates_with_whole_numbers_as_clocks(spark, tmp_path):
    frame = pd.DataFrame({"src": ["a", "b"], "dst": "x", "clock": [54826, 7]})
    frame["day"] = pd.Timestamp("2024-01-25", tz="Asia/Tokyo")
    log = activity(time=["day", "clock"], where="hour(clock) < 6")
    links, _ = read(tmp_path, spark, log, frame, **WIDE, timezone="Asia/Tokyo")
    assert [link[2] for link in links] == ["2024-01-24 20:48:26", "2024-01-24 15:00:07"]


def test_bad_rows_show_each_column_of_their_times(spark, tmp_path):
    text = "src,dst,y,m,d,y2,m2,d2\na,b,1950,1,2,,,\na,c,1950,2,30,,,\na,d,1950,3,4,1949,5,6\n"
    log = state(write(tmp_path, text), time=["y", "m", "d"], until=["y2", "m2", "d2"], detect=False)
    with pytest.raises(CoevoError, match=r"(?s)y m d='1950 2 30'.*before time.*'1949 5 6'"):
        read(tmp_path, spark, log)
    result = run(tmp_path, spark, {"log": log | {"bad_rows": "skip"}}, period="1y")
    assert sorted((row.time, row.reason) for row in result.rejected.collect()) == [
        ("1950 2 30", "time is unreadable"),
        ("1950 3 4", "until is before time"),
    ]


LAST_UNITS = {
    "1y": (["a,b,2000,2001", "a,c,2001,2001"], "2003-01-01"),
    "1mo": (["a,b,2000-01,2000-02", "a,c,2000-02,2000-02"], "2000-04-01"),
    "1d": (["a,b,2000-01-01,2000-01-02", "a,c,2000-01-02 10:00,2000-01-02"], "2000-01-04"),
}


@pytest.mark.parametrize("period", on_each_engine(LAST_UNITS, every=3))
def test_until_may_name_the_last_unit_in_force(period, spark, tmp_path):
    rows, end = LAST_UNITS[period]
    window = {"period": period, "end": end, "timezone": "America/Caracas"}
    with pytest.raises(CoevoError, match="until_inclusive = true"):
        live(tmp_path, spark, rows, window)
    assert live(tmp_path, spark, rows, window, until_inclusive=True) == [1, 2, 0]
    assert live(tmp_path, spark, rows[:1], window, until_inclusive=False) == [1, 0, 0]


def test_timestamps_that_are_all_midnights_are_bare_dates(spark, tmp_path):
    frame = pd.DataFrame({"src": ["a"], "dst": "b", "time": pd.Timestamp("2024-01-05")})
    with pytest.raises(CoevoError, match="until_inclusive"):
        read(tmp_path, spark, state(until="end"), frame.assign(end=frame.time))
    text = "src,dst,time,end\na,b,13/01/24 0:00,13/01/24 0:00\na,c,14/01/24 0:00,15/02/24 0:00\n"
    with pytest.raises(CoevoError, match="until_inclusive"):
        read(tmp_path, spark, state(write(tmp_path, text), until="end"))


def test_infinity_is_an_open_end(spark, tmp_path):
    rows = ["a,b,0,1", "a,c,0,Inf", "a,d,-Inf,+INF", "a,e,1,1"]
    assert live(tmp_path, spark, rows, {"period": "1w"}, time_format="elapsed_w") == [3, 2]
    frame = pd.DataFrame({"src": ["a", "b"], "dst": "x", "time": [1.2e9, float("-inf")]})
    links, _ = read(tmp_path, spark, state(until="end"), frame.assign(end=[float("inf"), 1.3e9]))
    assert len(links) == 2


def exports(folder, spark, length, pattern, odd=None):
    """Files of so many days each. The one that starts on day `odd` has the other order."""
    swapped = pattern.translate(str.maketrans("dm", "md"))
    for first in range(0, len(DAYS), length):
        own = swapped if first == odd else pattern
        rows = [("a", first, day.strftime(own)) for day in DAYS[first : first + length]]
        write(folder, rows, f"log/{first:03}.csv")
    return read(folder, spark, activity(folder / "log"))[0]


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize("length, odd", [(1, 4), (1, 1), (7, 35)])
def test_a_file_in_the_other_order_stops_the_run(pattern, length, odd, spark, tmp_path):
    with pytest.raises(CoevoError, match=rf"{odd:03}\.csv fits between"):
        exports(tmp_path, spark, length, pattern, odd)


@pytest.mark.parametrize("length", [1, 7, 31])
def test_sound_exports_are_read(length, spark, tmp_path):
    assert len(exports(tmp_path, spark, length, "%d/%m/%Y")) == len(DAYS)
