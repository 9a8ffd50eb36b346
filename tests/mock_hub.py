"""Just enough of the Hub's API, on loopback, to push to and load from."""

import base64
import hashlib
import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlparse

COMMIT = "0123456789abcdef" * 2 + "01234567"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), "X-Repo-Commit": COMMIT, **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlparse(self.path).path
        if path == "/api/repos/create":
            request = json.loads(body)
            return self.reply({"url": f"{self.server.url}/{request['organization']}/{request['name']}"})
        if path == "/api/validate-yaml":
            return self.reply({})
        repository, action = re.fullmatch(r"/api/models/(.+)/(preupload|commit)/main", path).groups()
        if action == "preupload":
            files = json.loads(body)["files"]
            return self.reply(
                {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]}
            )
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                self.server.repositories[repository][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        return self.reply({"commitUrl": f"{self.server.url}/{repository}/commit/{COMMIT}", "commitOid": COMMIT})

    def do_GET(self):
        path = unquote(urlparse(self.path).path)
        if match := re.fullmatch(r"/([^/]+/[^/]+)/resolve/[^/]+/(.+)", path):
            if (data := self.server.repositories[match[1]].get(match[2])) is not None:
                return self.reply(data, headers={"ETag": hashlib.sha1(data).hexdigest()})
        elif match := re.fullmatch(r"/api/models/([^/]+/[^/]+)(/revision/.*|/tree/[^/]*)?", path):
            files = self.server.repositories[match[1]]
            if "/tree/" in path:
                return self.reply(
                    [{"type": "file", "path": n, "size": len(d), "oid": COMMIT} for n, d in files.items()]
                )
            return self.reply({"id": match[1], "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]})
        return self.reply({"error": "not found"}, 404, {"X-Error-Code": "EntryNotFound"})

    do_HEAD = do_GET


@contextmanager
def mock_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.repositories = f"http://127.0.0.1:{server.server_port}", defaultdict(dict)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
