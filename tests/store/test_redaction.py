import pytest

from coevo_spark.store.redaction import redact


@pytest.mark.parametrize(
    "text, shown",
    [
        ("at s3a://KEY:se/cr+et@bucket/a.csv: no", "at s3a://***@bucket/a.csv: no"),
        ("sc://host:443/;token=secret;use_ssl=true", "sc://host:443/;token=***;use_ssl=***"),
        ("https://secret@host/a?sig=secret&se=1", "https://***@host/a?sig=***&se=***"),
        ("abfss://container@account.example/a", "abfss://container@account.example/a"),
        ("hdfs://host:8020/user@team/day=1", "hdfs://host:8020/user@team/day=1"),
    ],
)
def test_redact(text, shown):
    assert redact(text) == shown
