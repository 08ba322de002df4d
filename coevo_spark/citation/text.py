"""The paragraphs in order, and their references."""

from dataclasses import dataclass
from html import escape

from coevo_spark.citation import communities, logs, order, predictors, tracking
from coevo_spark.citation.account import Account
from coevo_spark.report.words import printable
from coevo_spark.store.finished import StoredRun

_TOPICS = (logs, communities, tracking, order, predictors)


@dataclass(frozen=True, repr=False)
class MethodsText:
    """What a run did, in plain text. `str` gives the paragraphs and then the references."""

    paragraphs: list[str]
    references: list[str]

    def __repr__(self) -> str:
        heading = ["References"] if self.references else []
        return "\n\n".join([*self.paragraphs, *heading, *self.references])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(text)}</p>" for text in str(self).split("\n\n"))


def methods_text(stored: StoredRun) -> MethodsText:
    account = Account(stored)
    paragraphs = [printable(" ".join(topic.sentences(account))) for topic in _TOPICS]
    return MethodsText(
        list(filter(None, paragraphs)), sorted(reference.full for reference in account.cited)
    )
