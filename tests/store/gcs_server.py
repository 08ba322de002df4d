"""One bucket of Google Cloud Storage on loopback, with the calls that our two clients make.

Arrow speaks the JSON API, and Sail the XML API. As in the real store, a folder exists only as
the start of its objects' names.
"""

import json
import re
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

BUCKET = "game"
_WRITTEN = "2026-01-01T00:00:00Z"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query, keep_blank_values=True))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.objects, self.uploads = self.server.objects, self.server.uploads
        try:
            if self.command in self.server.forbidden:
                answer = 403, {"error": {"code": 403, "message": "Forbidden"}}
            elif parts := re.fullmatch(r"(?:/upload|/download)?/storage/v1/b/(.*)", url.path):
                answer = self.json_api(*map(unquote, parts[1].split("/")[1:]))
            else:
                answer = self.xml_api(unquote(url.path)[len(BUCKET) + 2 :])
        except KeyError:
            answer = 404, {"error": {"code": 404, "message": "No such object"}}
        self.send(*answer)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def json_api(self, collection=None, name=None, *rewrite):
        if collection is None:
            return 200, {"name": BUCKET}
        if name is None and self.command == "GET":
            names, prefixes = self.listing()
            return 200, {"items": list(map(self.described, names)), "prefixes": prefixes}
        if name is None:
            return self.upload()
        if rewrite:
            self.objects[rewrite[-1]] = self.objects[name]
            return 200, {"done": True, "resource": self.described(rewrite[-1])}
        if self.command == "DELETE":
            del self.objects[name]
            return 204, b""
        return self.content(name) if "alt" in self.query else (200, self.described(name))

    def upload(self):
        if self.command == "POST":
            name = self.query.get("name") or json.loads(self.body)["name"]
            self.uploads[key := uuid.uuid4().hex] = name, []
            return (
                200,
                {},
                {"Location": f"http://{self.headers['Host']}{self.path}&upload_id={key}"},
            )
        name, parts = self.uploads[self.query["upload_id"]]
        parts.append(self.body)
        if self.headers["Content-Range"].endswith("*"):
            return 308, b"", {"Range": f"bytes=0-{sum(map(len, parts)) - 1}"}
        self.objects[name] = b"".join(parts)
        return 200, self.described(name)

    def xml_api(self, name):
        if not name:
            names, prefixes = self.listing()
            entries = [
                f"<Contents><Key>{escape(name)}</Key><Size>{len(self.objects[name])}</Size>"
                f"<LastModified>{_WRITTEN}</LastModified></Contents>"
                for name in names
            ] + [f"<CommonPrefixes><Prefix>{escape(x)}</Prefix></CommonPrefixes>" for x in prefixes]
            return 200, f"<ListBucketResult>{''.join(entries)}</ListBucketResult>".encode()
        if self.command == "PUT":
            self.objects[name] = self.body
            return 200, b""
        return self.content(name)

    def listing(self):
        prefix, names, prefixes = self.query.get("prefix", ""), [], set()
        for name in sorted(name for name in list(self.objects) if name.startswith(prefix)):
            folder, slash, rest = name[len(prefix) :].partition("/")
            if slash and "delimiter" in self.query:
                prefixes.add(f"{prefix}{folder}/")
                if rest or "includeTrailingDelimiter" not in self.query:
                    continue
            names.append(name)
        return names, sorted(prefixes)

    def described(self, name):
        size = str(len(self.objects[name]))
        return {
            "bucket": BUCKET,
            "name": name,
            "size": size,
            "generation": "1",
            "updated": _WRITTEN,
        }

    def content(self, name):
        whole = self.objects[name]
        if not (asked := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            return 200, whole
        first, last = int(asked[1]), min(int(asked[2] or len(whole)), len(whole) - 1)
        return 206, whole[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(whole)}"}

    def send(self, status, body, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Length": len(body), "ETag": '"1"', "x-goog-generation": "1"}
        usual["Last-Modified"] = "Thu, 01 Jan 2026 00:00:00 GMT"
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *_):
        pass


@contextmanager
def gcs_server():
    """The server has `objects`, the `forbidden` methods, and the `env` that leads to it alone."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        host = f"127.0.0.1:{server.server_port}"
        account = dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
        account |= {"gcs_base_url": f"http://{host}", "disable_oauth": True}
        server.objects, server.uploads, server.forbidden = {}, {}, set()
        server.env = {
            "CLOUD_STORAGE_EMULATOR_ENDPOINT": f"http://{host}",
            "GOOGLE_SERVICE_ACCOUNT_KEY": json.dumps(account),
            "GOOGLE_SKIP_SIGNATURE": "true",
            **dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP", "GCE_METADATA_ROOT"), host),
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
