"""Text as it is really saved gives the clean file's links, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest

from coevo_spark import CoevoError
from tests.logs import activity, read, state, write

T1, T2 = "2006-01-02 03:04:05", "2006-01-09 10:00:00"
CLEAN = f"src,dst,time\nann,Zoë,{T1}\n007,NA,{T2}\n"
LINKS = [("007", "NA", T2), ("ann", "Zoë", T1)]
NAMED = {"columns": ["src", "dst", "time"]}

SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "dos end mark": CLEAN + "\x1a",
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16 mark": CLEAN.replace(",", "\t").encode("utf-16"),
    "quotes": f'"src","dst","time"\n"ann","Zoë","{T1}"\n"007","NA","{T2}"\n',
    "single quotes": f"'src','dst','time'\n'ann','Zoë','{T1}'\n'007','NA','{T2}'\n",
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": f'"src", "dst", "time"\n"ann", "Zoë", "{T1}"\n"007", "NA", "{T2}"\n',
    "formula quotes": CLEAN.replace("007", '="007"'),
    "title": f"Trades, exported in März\n,,\n\n{CLEAN}",
    "excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n , , \n  \n"),
    "header in another case": CLEAN.replace("src,dst,time", " SRC ,Dst,Time"),
    "header as a comment": f"# Trades\n# {CLEAN}# the end\n",
    "other columns": f'id,time,note,dst,src\n1,{T1},"a, ""b""\nc",Zoë,ann\n2,{T2},,NA,007\n',
    "short rows": CLEAN.replace("time", "time,note"),
    "delimiters at the end": CLEAN.replace("5\n", "5,\n").replace("0\n", "0,,\n"),
    "files joined": f"src,dst,time\nann,Zoë,{T1}\nsrc,dst,time\n007,NA,{T2}\n",
    "R's row names": f'"src" "dst" "time"\n"1" "ann" "Zoë" {T1}\n"2" "007" "NA" {T2}\n',
    "aligned": f"src   dst  time\nann   Zoë  {T1}\n 007\tNA   {T2}\n",
}
EDGE_LISTS = {
    "commas": CLEAN.partition("\n")[2],
    "with the header all the same": CLEAN,
    "comments": f"# Nodes: 4\n% a b c\nann\tZoë\t{T1}\n#\n# 1\t2\t3\n007\tNA\t{T2}\n",
    "spaces": f"# from to when\nann Zoë {T1.replace(' ', 'T')}\n#x\n007  NA {T2}\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_text(name, spark, tmp_path):
    links, facts = read(tmp_path, spark, activity(write(tmp_path, SAVED[name])))
    assert links == LINKS
    assert facts["rows"]["log"]["read"] == 2


@pytest.mark.parametrize("name", EDGE_LISTS)
def test_edge_lists(name, spark, tmp_path):
    assert read(tmp_path, spark, activity(write(tmp_path, EDGE_LISTS[name]), **NAMED))[0] == LINKS


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("log.csv", content)
    return stream.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files_are_read_whole_or_refused(suffix, spark, tmp_path):
    packed = PACKERS[suffix](CLEAN.encode())
    assert read(tmp_path, spark, activity(write(tmp_path, packed, f"a.csv.{suffix}")))[0] == LINKS
    with pytest.raises(CoevoError, match=rf"cut\.csv\.{suffix} cannot be read"):
        read(tmp_path, spark, activity(write(tmp_path, packed[:-12], f"cut.csv.{suffix}")))


@pytest.mark.parametrize("padding", [0, 150_000])
def test_another_encoding_must_be_named(padding, spark, tmp_path):
    text = CLEAN.replace("time\n", "time\n" + f"a,a,{T1}\n" * padding)
    path = write(tmp_path, text.encode("cp1252"))
    with pytest.raises(CoevoError, match=r"Zo\\xeb.*key encoding"):
        read(tmp_path, spark, activity(path))
    assert read(tmp_path, spark, activity(path, encoding="cp1252"))[0] == LINKS


REFUSED = {
    "no header": (CLEAN.partition("\n")[2], "key columns"),
    "another name": (CLEAN.replace("time", "times"), r"no column 'time'.*did you mean 'times'"),
    "a name twice": (CLEAN.replace("time", "time,time"), "2 columns could be 'time'"),
    "too many fields": (CLEAN + f"a,b,c,{T1}\n", r"(?s)1 of 3 rows.*'a,b,c,2006"),
    "sorted with its header": (f"1,2,{T1}\n3,4,{T2}\nsrc,dst,time\n", "rows above its header"),
    "a total": (CLEAN + "Total,2,\n", r"(?s)summary line.*src='Total'"),
    "an open quote": (CLEAN.replace("ann", '"ann') + f"a,b,{T1}\n", "quote is opened"),
    "an open quote at the end": (
        CLEAN.replace("time", "time,n").replace(":05", ':05,"x').replace(":00\n", ":00,\n"),
        "quote is opened",
    ),
    "a rounded id": (CLEAN.replace("007", "1.23457E+15"), r"spreadsheet.*'1\.23457E\+15'"),
    "a failed lookup": (CLEAN.replace("007", "#N/A"), "damaged"),
    "no text": (b"\x01\x02\x03\x04\0\0\x05" * 9, "not text"),
    "an endless line": ("x" * 3_000_000, "longer than the limit"),
    "an endless line later": (CLEAN + "x" * 9_000_000, "longer than the limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(name, spark, tmp_path):
    content, cause = REFUSED[name]
    with pytest.raises(CoevoError, match=cause) as refusal:
        read(tmp_path, spark, activity(write(tmp_path, content, "mine.csv")))
    assert "mine.csv" in str(refusal.value)


def test_too_few_names_for_an_edge_list_are_refused(spark, tmp_path):
    for content in ("a,b,1,1136171045\n", "a b 1 1136171045\n"):
        with pytest.raises(CoevoError, match=r"Name them all|does not split"):
            read(tmp_path, spark, activity(write(tmp_path, content), **NAMED))


def test_a_hash_is_part_of_an_id_under_a_header_and_unclear_in_an_edge_list(spark, tmp_path):
    rows = f"#a,a#b,{T1}\nx,y,{T1}\n"
    links, _ = read(tmp_path, spark, activity(write(tmp_path, "src,dst,time\n" + rows)))
    assert links[0] == ("#a", "a#b", T1)
    with pytest.raises(CoevoError, match="'#a,a#b,2006"):
        read(tmp_path, spark, activity(write(tmp_path, rows), **NAMED))


@pytest.mark.parametrize("ids", [("17.0", "1234.0"), ("17", '"1,234"'), ("17", "1\u00a0234")])
def test_whole_numbers_lose_their_dress_if_the_whole_column_wears_it(ids, spark, tmp_path):
    path = write(tmp_path, [(node, "b", T1) for node in ids])
    assert [link[0] for link in read(tmp_path, spark, activity(path))[0]] == ["1234", "17"]


def test_7_and_7_point_0_in_one_column_are_two_nodes(spark, tmp_path):
    path = write(tmp_path, [("7", "b", T1), ("7.0", "b", T1)])
    assert [link[0] for link in read(tmp_path, spark, activity(path))[0]] == ["7", "7.0"]


def test_a_file_with_only_a_header_is_an_empty_relation(spark, tmp_path):
    links, facts = read(tmp_path, spark, state(write(tmp_path, "src,dst,time\n")))
    assert (links, facts["rows"]["log"]["read"]) == ([], 0)


def test_ids_that_pandas_made_floats_in_one_file_only(spark, tmp_path):
    write(tmp_path, [("17", "b", T1)], "log/a.csv")
    write(tmp_path, [("17.0", "b", T1)], "log/b.csv")
    assert [link[0] for link in read(tmp_path, spark, activity(tmp_path / "log"))[0]] == ["17"] * 2


@pytest.mark.each_engine
def test_round_ids_as_r_writes_them(spark, tmp_path):
    path = write(tmp_path, [("1e+05", "b", T1), ("99999", "b", T1)])
    assert [link[0] for link in read(tmp_path, spark, activity(path))[0]] == ["100000", "99999"]


def test_numbers_between_tabs_and_spaces(spark, tmp_path):
    path = write(tmp_path, "% asym positive\n1 2 1\t1136171045\n1\t3\t1\t1136171045 \n")
    links, _ = read(tmp_path, spark, activity(path, columns=["src", "dst", "w", "time"]))
    assert links == [("1", "2", T1), ("1", "3", T1)]


def test_a_percent_sign_starts_an_id_only_as_in_a_url(spark, tmp_path):
    path = write(tmp_path, "%sym unweighted\n%C3%81ed b\n")
    links, facts = read(
        tmp_path, spark, state(path, columns=["src", "dst"], time=False, bad_rows="skip")
    )
    assert (links, facts["rows"]["log"]["bad"]) == ([("%C3%81ed", "b", "")], 1)


def test_skipping_does_not_hide_that_no_row_can_be_read(spark, tmp_path):
    with pytest.raises(CoevoError, match=r"(?s)'soon'.*No row is left"):
        read(tmp_path, spark, state(write(tmp_path, [("a", "b", "soon")]), bad_rows="skip"))
