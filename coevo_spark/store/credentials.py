"""A session's Hadoop settings for a store, as the options of pyarrow's file system for it."""

import re
from collections.abc import Callable

Setting = Callable[[str], str | None]

_S3 = {
    "endpoint_override": "endpoint",
    "region": "endpoint.region",
    "access_key": "access.key",
    "secret_key": "secret.key",
    "session_token": "session.token",
    "scheme": "connection.ssl.enabled",
}
_AZURE = {
    "account_key": "account.key",
    "sas_token": "sas.fixed.token",
    "client_id": "account.oauth2.client.id",
    "client_secret": "account.oauth2.client.secret",
    "tenant_id": "account.oauth2.client.endpoint",
}


def s3_options(bucket: str, setting: Setting) -> dict[str, str]:
    found = _first_set(_S3, (f"fs.s3a.bucket.{bucket}.{{}}", "fs.s3a.{}"), setting)
    if "scheme" in found:
        found["scheme"] = "http" if found["scheme"].strip().lower() == "false" else "https"
    return found


def azure_options(account_host: str, setting: Setting) -> dict[str, str]:
    """pyarrow takes one way to sign in: a service principal, a token or a key."""
    patterns = (f"fs.azure.{{}}.{account_host}", "fs.azure.{}")
    found = _first_set(_AZURE | {"way": "account.auth.type"}, patterns, setting)
    if tenant := re.match(r"https://[^/]+/([^/]+)", found.get("tenant_id", "")):
        found["tenant_id"] = tenant[1]
    if token := found.get("sas_token"):
        found["sas_token"] = "?" + token.removeprefix("?")
    ways = {
        "SharedKey": ["account_key"],
        "SAS": ["sas_token"],
        "OAuth": ["client_id", "client_secret", "tenant_id"],
    }
    needed = ways.get(found.get("way", "SharedKey"), [])
    return {name: found[name] for name in needed} if found.keys() >= set(needed) else {}


def _first_set(keys: dict[str, str], patterns: tuple[str, ...], setting: Setting) -> dict[str, str]:
    """spark-submit's settings start with spark.hadoop; those made in a session do not."""
    found = {}
    for option, key in keys.items():
        names = (
            start + pattern.replace("{}", key)
            for pattern in patterns
            for start in ("", "spark.hadoop.")
        )
        if value := next(filter(None, map(setting, names)), None):
            found[option] = value
    return found
