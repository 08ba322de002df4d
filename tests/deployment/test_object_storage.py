"""Study, logs and results on a real S3-compatible server."""

import json
import shutil

import pandas as pd
import pytest
from pyarrow import fs

import coevo_spark
from tests.commands import coevo
from tests.deployment.servers import free_port, serving, wait_until
from tests.tables import assert_same_results

pytestmark = pytest.mark.deployment


@pytest.fixture(scope="module")
def store(env, study, tmp_path_factory):
    if not shutil.which("weed", path=env["PATH"]):
        pytest.skip("needs SeaweedFS's weed on PATH")
    folder, port = tmp_path_factory.mktemp("store"), free_port()
    key, secret = env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"]
    user = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}]}
    user["actions"] = ["Admin", "Read", "Write", "List"]
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    command = ["weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
    command += [f"-s3.port={port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
    command += ["-s3.config=s3.json", "-master.volumeSizeLimitMB=64", "-volume.max=0"]
    for part in ("master", "volume", "filer"):
        command += [f"-{part}.port={free_port()}", f"-{part}.port.grpc={free_port()}"]
    with (
        serving(command, port, folder / "log", env) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        endpoint = f"http://127.0.0.1:{port}"
        s3 = fs.S3FileSystem(
            access_key=key,
            secret_key=secret,
            region="us-east-1",
            endpoint_override=endpoint,
            allow_bucket_creation=True,
        )
        wait_until(lambda: _made_bucket(s3), server, folder / "log")
        fs.copy_files(str(_laid_out(study, folder / "game")), "game", destination_filesystem=s3)
        yield endpoint, s3


def _made_bucket(s3):
    try:
        s3.create_dir("game")
    except OSError:
        return False
    return True


def _laid_out(study, folder):
    """Trust as Parquet, and trade as enough text files for the executors to decode them."""
    (folder / "trade").mkdir(parents=True)
    pd.read_csv(study.parent / "trust.csv").to_parquet(folder / "trust.parquet")
    trade = pd.read_csv(study.parent / "trade.csv")
    for part in range(6):
        trade[part::6].to_csv(folder / f"trade/{part}.csv.gz", index=False)
    text = (
        study.read_text().replace("trust.csv", "trust.parquet").replace("trade.csv", "trade/*.gz")
    )
    (folder / "study.toml").write_text(text)
    return folder


def fetched(s3, name, folder):
    (folder / name).mkdir()
    fs.copy_files(f"game/{name}", str(folder / name), source_filesystem=s3)
    assert not any(it.is_file() for it in (folder / name).glob("_coevo_work/**/*"))
    assert (folder / name / "report.html").stat().st_size > 10_000
    return coevo_spark.load(folder / name)


def test_s3a_on_a_cluster(store, cluster, follow, expected, tmp_path):
    url, worker = cluster
    with worker():
        plain = "-Dspark.hadoop.fs.s3a.connection.ssl.enabled=false"
        follow(
            "s3a", MASTER=url, ENDPOINT=store[0].removeprefix("http://"), SPARK_SUBMIT_OPTS=plain
        )
    assert_same_results(fetched(store[1], "results", tmp_path), expected)


def test_s3_on_the_embedded_engine(store, follow, expected, tmp_path):
    follow("s3", ENDPOINT=store[0])
    assert_same_results(fetched(store[1], "embedded", tmp_path), expected)
    assert "holds a finished run" in follow("s3", status=2, ENDPOINT=store[0])


def test_credentials_in_a_url_are_used_and_never_shown(store, env, expected, tmp_path):
    secret = env["AWS_SECRET_ACCESS_KEY"]
    keyless = {key: it for key, it in env.items() if "ACCESS_KEY" not in key}
    url = f"s3://tester:{secret}@game/study.toml?endpoint_override={store[0]}"
    printed = coevo("run", url, "--out", tmp_path, env=keyless)
    assert_same_results(coevo_spark.load(tmp_path), expected)
    printed += coevo(
        "run", url.replace("study", "absent"), "--out", tmp_path, env=keyless, status=2
    )
    assert secret not in printed
    assert not [
        it for it in tmp_path.rglob("*") if it.is_file() and secret.encode() in it.read_bytes()
    ]
