"""A text file's bytes as UTF-8."""

import codecs
import json
import re
from typing import Any

import pyarrow as pa

from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.unread import refuse_unread
from coevo_spark.study.limits import MAX_LINE_BYTES


def open_utf8(file: File, encoding: str) -> Any:
    if encoding == "utf-8":
        with file.open() as stream:
            encoding = json.detect_encoding(stream.read(4))  # heeds a byte-order mark
    is_utf8 = encoding in ("utf-8", "utf-8-sig")
    return file.open() if is_utf8 else pa.transcoding_input_stream(file.open(), encoding, "utf-8")


def read_head(file: File, encoding: str) -> tuple[str, int]:
    """The start of the file's text, and the bytes of its byte-order mark."""
    refuse_unread(file.suffix)
    with open_utf8(file, encoding) as stream:
        start = stream.read(2 * MAX_LINE_BYTES)
    if len(start.splitlines()[0] if start else b"") > MAX_LINE_BYTES:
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
