"""The one error that users can fix."""

from collections.abc import Iterable

from coevo_spark.store.redaction import redact


class CoevoError(Exception):
    """A fault that the user can mend. The command prints it and exits with 2.

    Parameters
    ----------
    message
        The cause and the remedy. Credentials in URLs are starred out.

    Examples
    --------
    >>> try:
    ...     coevo.run("study.toml", "results")
    ... except coevo.CoevoError as error:
    ...     print(error)
    """

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


def examples(values: Iterable[object], most: int = 3) -> str:
    """A few of the user's values for a message: quoted, short, with no control character."""
    texts = [str(value) for value in values][:most]
    return ", ".join(repr(text if len(text) <= 80 else text[:77] + "...") for text in texts)
