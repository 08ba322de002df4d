"""Files and folders as the driver reaches them: on a disk, or behind a URI."""

import os
import posixpath
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

import pyarrow as pa
from pyarrow import fs

from coevo_spark.engine.machine import on_databricks
from coevo_spark.errors import CoevoError
from coevo_spark.store.credentials import Setting, azure_options, s3_options
from coevo_spark.store.redaction import redact

_URI = re.compile(
    r"(?P<scheme>[a-z][a-z0-9]+)://(?P<login>[^/:@]*:(?![0-9]+/).*@)?"
    r"(?P<host>[^/?]*)(?P<path>.*?)(?:\?(?P<query>[\w.-]+=.*))?"
)
# Databricks mounts these on the driver and on every executor.
_SHARED_MOUNTS = ("/Volumes/", "/dbfs/")
_DRIVER_SCHEMES = {"s3a": "s3", "s3n": "s3"}


@dataclass(frozen=True)
class Location:
    filesystem: Any
    path: str
    """The path in `filesystem`."""
    uri: str | None = None
    """The URI without credentials, or None on a disk."""
    text: str = ""
    """What the user typed, credentials included."""
    has_login: bool = False
    """Whether the URI held credentials. The engine is never given those."""

    @staticmethod
    def of(place: Any, setting: Setting = lambda _: None) -> "Location":
        """`setting` looks up a session's settings, which come before the store's variables."""
        if isinstance(place, Location):
            return place
        text = _as_path_if_local(os.fspath(place))
        if not text:
            raise CoevoError('A path is empty. For the current folder, give ".".')
        if not (parts := _URI.fullmatch(text)):
            path = os.path.abspath(os.path.expanduser(text))
            return Location(fs.LocalFileSystem(), path, None, path)
        path = posixpath.normpath("/" + parts["path"].lstrip("/")).rstrip("/")
        try:
            filesystem, root = _connect(parts, setting)
        except (pa.ArrowException, OSError) as error:
            raise CoevoError(f"The driver cannot reach {text}: {error}") from None
        uri = f"{parts['scheme']}://{parts['host']}{path}"
        return Location(
            filesystem, root.rstrip("/") + path, uri, text, bool(parts["login"] or parts["query"])
        )

    def __truediv__(self, name: str) -> "Location":
        uri = self.uri and f"{self.uri}/{name}"
        return replace(self, path=posixpath.join(self.path, name), uri=uri, text="")

    def __str__(self) -> str:
        return redact(self.uri or self.path)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def parent(self) -> "Location":
        uri = self.uri and posixpath.dirname(self.uri)
        return replace(self, path=posixpath.dirname(self.path), uri=uri, text="")

    @property
    def is_shared(self) -> bool:
        """Whether the machines of a cluster are sure to see the same thing here."""
        return bool(self.uri) or (on_databricks() and self.path.startswith(_SHARED_MOUNTS))

    @property
    def is_in_volume(self) -> bool:
        return not self.uri and on_databricks() and self.path.startswith("/Volumes/")

    def is_file(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type == fs.FileType.File)

    def is_folder(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type == fs.FileType.Directory)

    def entries(self, recursive: bool = False) -> dict[str, fs.FileInfo]:
        """What the folder holds, by path relative to it, sorted."""
        if self.is_file():
            return {}
        # Arrow lists a folder of GCS only if it has a marker, so there its files stand for it.
        by_files = self.filesystem.type_name == "gcs" and not recursive
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive or by_files)
        skip = len(self.path.rstrip("/")) + 1
        found = {info.path[skip:]: info for info in self.filesystem.get_file_info(selector)}
        if by_files:
            folders = {name.partition("/")[0] for name in found if "/" in name}
            found = {name: info for name, info in found.items() if "/" not in name} | {
                name: fs.FileInfo(f"{self.path}/{name}", fs.FileType.Directory) for name in folders
            }
        return dict(sorted(found.items()))

    def files(self) -> list[str]:
        return list(self.file_bytes())

    def file_bytes(self) -> dict[str, int]:
        """The size of each file below the folder, by path relative to it."""
        entries = self.entries(recursive=True)
        return {name: info.size for name, info in entries.items() if info.is_file}

    def read_bytes(self) -> bytes:
        with self.filesystem.open_input_stream(self.path, compression=None) as stream:
            return bytes(stream.read())

    def make_folder(self) -> None:
        # An object store needs no folders, and making them takes rights on the whole bucket.
        if self.filesystem.type_name not in ("s3", "gcs"):
            self.filesystem.create_dir(self.path)

    def write_bytes(self, content: bytes) -> None:
        self.parent.make_folder()
        with self.filesystem.open_output_stream(self.path, compression=None) as stream:
            stream.write(content)

    def move_to(self, target: "Location") -> None:
        target.parent.make_folder()
        if self.uri:
            self.filesystem.move(self.path, target.path)
        else:
            shutil.move(self.path, target.path)  # a linked folder may be on another disk

    def delete_if_empty(self) -> None:
        if not self.uri:
            with suppress(OSError):
                os.rmdir(self.path)
        elif not self.entries():
            self.delete()

    def delete(self) -> None:
        """Remove the file, or the folder with all that it holds, if it is there."""
        if self.is_file():
            self.filesystem.delete_file(self.path)
        elif self.is_folder():
            # On GCS, Arrow empties the folder and then misses its marker.
            with suppress(*([FileNotFoundError] if self.uri else [])):
                self.filesystem.delete_dir(self.path)


def resolve(path: str, beside: Location) -> str:
    """`path` as it is written in the file `beside`, made absolute."""
    if _URI.fullmatch(path) or path.startswith(("/", "~", "file:", "dbfs:")):
        return path
    if not (parts := _URI.fullmatch(beside.text)):
        return os.path.join(beside.parent.path, path)
    folder = beside.text[: parts.end("path")].rpartition("/")[0]
    return f"{folder}/{path}{beside.text[parts.end('path') :]}"


def _as_path_if_local(text: str) -> str:
    if text.startswith("file:"):
        return unquote(re.sub("^file:(//[^/]*)?", "", text))
    if text.startswith("dbfs:"):
        path = "/" + text.removeprefix("dbfs:").lstrip("/")
        return path if path.startswith("/Volumes/") else "/dbfs" + path
    return text


def _connect(parts: re.Match[str], setting: Setting) -> tuple[Any, str]:
    scheme = _DRIVER_SCHEMES.get(parts["scheme"], parts["scheme"])
    query = dict(parse_qsl(parts["query"] or ""))
    if scheme == "s3":
        return _s3(parts, query, s3_options(parts["host"], setting)), parts["host"]
    container, _, account = parts["host"].partition("@")
    is_azure = scheme in ("abfs", "abfss") and account and not query
    if is_azure and (options := azure_options(account, setting)):
        return _azure(account, options), container
    root = f"{scheme}://{parts['login'] or ''}{parts['host']}/"
    filesystem, path = fs.FileSystem.from_uri(f"{root}?{urlencode(query)}".rstrip("?"))
    return filesystem, path


def _s3(parts: re.Match[str], query: dict[str, str], options: dict[str, str]) -> Any:
    if parts["login"]:
        key, _, secret = parts["login"][:-1].partition(":")
        options |= {"access_key": unquote(key), "secret_key": unquote(secret)}
    if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
        options.setdefault("endpoint_override", endpoint)
    options |= {key: query[key] for key in ("region", "scheme", "endpoint_override") & query.keys()}
    if not options.keys() & {"region", "endpoint_override"}:
        options["region"] = fs.resolve_s3_region(parts["host"])
    return fs.S3FileSystem(**options)


def _azure(account: str, options: dict[str, str]) -> Any:
    name, _, domain = account.partition(".dfs.")
    hosts = {f"{api}_storage_authority": f".{api}.{domain}" for api in ("blob", "dfs") if domain}
    try:
        return fs.AzureFileSystem(name, **hosts, **options)
    except (AttributeError, ImportError, TypeError):
        raise OSError(
            f"pyarrow {pa.__version__} cannot sign in to Azure this way; upgrade it"
        ) from None
