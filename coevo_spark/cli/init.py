"""`coevo init`: writes a draft of a study, and says what is left to answer."""

from pathlib import Path

from pydantic import ValidationError

from coevo_spark.drafting.sections import comment
from coevo_spark.drafting.study import draft
from coevo_spark.errors import CoevoError
from coevo_spark.report.summary import paragraph
from coevo_spark.study import Source


def write_draft(paths: list[str], out: Path, encoding: str | None = None) -> str:
    """Returns what to tell the user."""
    exists = CoevoError(f"{out} exists. Move it, or name another file with --out.")
    if out.exists():
        raise exists
    try:
        sections = draft(paths, out.absolute().parent, _source(encoding))
    except CoevoError as error:
        if "key encoding" not in str(error):
            raise
        raise CoevoError(f"{error} For init, give it like this: --encoding cp1252") from None
    title = comment(f"A draft. Each comment gives the evidence. Next: coevo check {out.name}")
    try:
        with out.open("x", encoding="utf-8") as stream:
            stream.write("\n\n".join([title, *map(str, sections)]) + "\n")
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise CoevoError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    told = [section for section in sections if section.title[:1] in ((), ("relations",))]
    notes = [paragraph(note) for section in told for note in section.notes]
    if questions := [paragraph(text) for section in sections for text in section.questions()]:
        return "\n".join(
            [f"Wrote {out}. It will not run until you answer in it:", *questions, *notes]
        )
    return "\n".join([f"Wrote {out}. Review it, then try: coevo check {out}", *notes])


def _source(encoding: str | None) -> Source:
    try:
        return Source(encoding=encoding or "utf-8")
    except ValidationError as error:
        raise CoevoError(f"--encoding: {error.errors()[0]['ctx']['error']}.") from None
