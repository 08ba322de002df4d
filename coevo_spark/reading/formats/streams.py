"""A text file's bytes as UTF-8."""

import codecs
import json
import math
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pyarrow as pa

from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.unread import refuse_unread
from coevo_spark.study.limits import MAX_LINE_BYTES

_RANGE_BYTES = 32 << 20


def open_utf8(file: File, encoding: str) -> Any:
    other = _other_than_utf8(file, encoding)
    return pa.transcoding_input_stream(file.open(), other, "utf-8") if other else file.open()


def ranges(file: File, encoding: str) -> list[File]:
    """The file in pieces. Only in plain UTF-8 is every byte 10 the end of a line."""
    is_plain = file.size > _RANGE_BYTES and file.format == "text" and not file.is_packed
    if not is_plain or _other_than_utf8(file, encoding):
        return [file]
    count = math.ceil(file.size / _RANGE_BYTES)
    edges = (file.size * index // count for index in range(count + 1))
    return [replace(file, range=span) for span in pairwise(edges)]


def open_rows(file: File, encoding: str, skip: int) -> Any:
    """The text after the first `skip` bytes, as far as it is in the file's range."""
    if not file.range:
        stream = open_utf8(file, encoding)
        stream.read(skip)
        return stream
    whole = file.open_seekable()
    start, end = (_line_end(whole, max(edge, skip)) if edge else skip for edge in file.range)
    return whole.get_stream(start, end - start)


def _line_end(whole: pa.NativeFile, offset: int) -> int:
    ahead = whole.read_at(MAX_LINE_BYTES, offset := min(offset, whole.size()))
    if len(line := ahead.partition(b"\n")[0]) == MAX_LINE_BYTES:
        raise long_line()
    return offset + len(line)


def _other_than_utf8(file: File, encoding: str) -> str | None:
    if encoding == "utf-8":
        with file.open() as stream:
            encoding = json.detect_encoding(stream.read(4))  # heeds a byte-order mark
    return None if encoding in ("utf-8", "utf-8-sig") else encoding


def read_head(file: File, encoding: str) -> tuple[str, int]:
    """The start of the file's text, and the bytes of its byte-order mark."""
    refuse_unread(file.suffix)
    with open_utf8(file, encoding) as stream:
        start = stream.read(2 * MAX_LINE_BYTES)
    if len(start) > MAX_LINE_BYTES and not re.search(b"[\r\n]", start[: MAX_LINE_BYTES + 1]):
        raise long_line()
    if b"\0" in start:
        raise CoevoError(
            "it is not text: it holds NUL bytes. Unpack an archive, and save other formats as CSV "
            "or Parquet. If it is text, name its encoding in the key encoding."
        )
    head = codecs.getincrementaldecoder("utf-8-sig")().decode(start)
    if re.match(r"(?:%.*\n)*[*](?:vertices|network)\b", head[:4096].lstrip(), re.IGNORECASE):
        refuse_unread("paj")  # the suffix .net is also used for plain lists
    return head, len(codecs.BOM_UTF8) * start.startswith(codecs.BOM_UTF8)


def long_line() -> CoevoError:
    return CoevoError(
        f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
        "Look for a quote that is never closed, or for missing line ends."
    )
