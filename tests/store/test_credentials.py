"""What the driver takes from a session. No store is called."""

import pytest
from pyarrow import fs

from coevo_spark import CoevoError
from coevo_spark.store.locations import Location
from tests.commands import coevo, environment
from tests.logs import cliques, write

ACCOUNT = "guilds.dfs.core.windows.net"
PRINCIPAL = {
    "fs.azure.account.auth.type": "OAuth",
    f"fs.azure.account.oauth2.client.id.{ACCOUNT}": "id",
    f"spark.hadoop.fs.azure.account.oauth2.client.secret.{ACCOUNT}": "sesame",
    "fs.azure.account.oauth2.client.endpoint": "https://login.invalid/tenant/oauth2/token",
}
TOKEN = {f"fs.azure.account.auth.type.{ACCOUNT}": "SAS", "fs.azure.sas.fixed.token": "sig=sesame"}


@pytest.mark.parametrize(("ssl", "scheme"), [("false", "http"), ("true", "https")])
def test_s3_follows_the_sessions_endpoint_and_ssl(ssl, scheme, monkeypatch):
    monkeypatch.setattr(fs, "S3FileSystem", dict)
    settings = {
        "spark.hadoop.fs.s3a.endpoint": "other:1",
        "spark.hadoop.fs.s3a.bucket.game.endpoint": "store:9000",
        "spark.hadoop.fs.s3a.connection.ssl.enabled": ssl,
        "fs.s3a.access.key": "tester",
    }
    given = Location.of("s3a://game/out", settings.get).filesystem
    assert given == {"endpoint_override": "store:9000", "scheme": scheme, "access_key": "tester"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({f"fs.azure.account.key.{ACCOUNT}": "c2VzYW1l"}, {"account_key": "c2VzYW1l"}),
        (TOKEN, {"sas_token": "?sig=sesame"}),
        (PRINCIPAL, {"client_id": "id", "client_secret": "sesame", "tenant_id": "tenant"}),
    ],
)
def test_azure_signs_in_as_the_session_does(settings, expected):
    place = Location.of(f"abfss://game@{ACCOUNT}/out", settings.get)
    [given] = place.filesystem.__reduce__()[1]
    assert (place.path, place.has_login, given["account_name"]) == ("game/out", False, "guilds")
    assert expected.items() <= given.items()


def test_a_pyarrow_without_azure_is_named(monkeypatch):
    monkeypatch.delattr(fs, "AzureFileSystem")
    with pytest.raises(CoevoError, match=r"cannot reach abfss.*upgrade it"):
        Location.of(f"abfss://game@{ACCOUNT}/out", TOKEN.get)


def test_hdfs_without_its_library_is_refused_at_once(tmp_path):
    write(tmp_path, cliques(1), "log.csv")
    study = write(tmp_path, '[relations.trust]\nkind = "state"\npath = "log.csv"\n', "study.toml")
    env = {key: value for key, value in environment().items() if not key.startswith("HADOOP")}
    env["ARROW_LIBHDFS_DIR"] = str(tmp_path)
    message = coevo("run", study, "--out", "hdfs://127.0.0.1:1/out", env=env, status=2)
    assert "The driver cannot reach hdfs://" in message
