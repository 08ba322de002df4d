"""Keeps credentials in URLs out of everything that is stored or shown."""

import re

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^\s\"'<>]+")
# A password may hold "/", so it runs to the last "@". A port is no password.
_USER_AND_PASSWORD = re.compile(r"://[^/:@]*:(?![0-9]+/).*@")
# Azure's container@account and Spark Connect's plain host stay as they are.
_TOKEN_AS_USER = re.compile(r"^(https?|sc|spark)://[^/@:]+@")
_PARAMETER_VALUE = re.compile(r"([?&;][\w.-]+=)[^&;]+")


def redact(text: str) -> str:
    """`text` with the passwords and parameter values of its URLs replaced by stars."""
    return _URL.sub(lambda match: _redact_url(match.group()), text)


def _redact_url(url: str) -> str:
    url = _PARAMETER_VALUE.sub(r"\1***", url)
    url = _USER_AND_PASSWORD.sub("://***@", url)
    return _TOKEN_AS_USER.sub(r"\1://***@", url)
