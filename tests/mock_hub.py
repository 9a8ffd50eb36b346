"""Just enough of the Hub's API, on loopback, to push to and load from.

`repositories["a/b"]` holds the files of a main branch, and `repositories["a/b@next"]` those of another.
"""

import base64
import hashlib
import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlparse

import yaml

COMMIT = "0123456789abcdef" * 2 + "01234567"
# The forms that the Hub's error messages ask for. Of its licenses, only those that the tests use.
REPOSITORY = r"([A-Za-z0-9_][\w.-]*/)?[A-Za-z0-9_][\w.-]*"
FORMS = {
    "language": "[a-z]{2,3}|code|multilingual",
    "language_bcp47": "[a-z]{2,3}(-[A-Za-z0-9]{2,8})+",
    "license": r"apache-2\.0|mit|gpl-3\.0|cc-by-4\.0|cc-by-nc-sa-4\.0|bsd-3-clause|openrail\+\+|llama3\.1|other",
    "license_name": "[a-z0-9.-]+",
    "datasets": REPOSITORY,
    "base_model": REPOSITORY,
    "tags": ".+",
    "pipeline_tag": "summarization",
    "library_name": ".+",
}


def metadata_of(card):
    front = re.match(r"\s*---\r?\n(.*?)\r?\n---", card, re.DOTALL)
    return (front and yaml.safe_load(front[1])) or {}


def card_errors(card):
    """What the Hub would refuse in a README's front matter."""
    data = metadata_of(card)
    texts = [
        (key, value, FORMS[key])
        for key in FORMS.keys() & data.keys()
        for value in (data[key] if isinstance(data[key], list) else [data[key]])
    ]
    for model in data.get("model-index", ()):
        texts.append(("model-index name", model.get("name"), "(?s).+"))
        for result in model["results"]:
            dataset = {"type": None, "name": None} | result["dataset"]
            texts += [
                (f"dataset {key}", own, REPOSITORY if key == "type" else "(?s).+") for key, own in dataset.items()
            ]
            texts.append(("task type", result["task"].get("type"), "summarization"))
            for metric in result["metrics"]:
                texts += [("metric type", metric.get("type"), ".+"), ("value", repr(metric.get("value")), r"[\d.]+")]
    return [
        f'"{key}" with value {value!r} is not valid'
        for key, value, form in texts
        if not (isinstance(value, str) and re.fullmatch(form, value, re.ASCII))
    ]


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
            errors = [{"message": error} for error in card_errors(json.loads(body)["content"])]
            return self.reply({"errors": errors, "warnings": []}, 400 if errors else 200)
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
        pattern = r"(/api/models)?/([^/]+/[^/]+)(?:/(resolve|revision|tree)/([^/]+)(?:/(.+))?)?"
        if not (match := re.fullmatch(pattern, unquote(urlparse(self.path).path))):
            return self.missing("EntryNotFound")
        _, name, action, revision, filename = match.groups()
        if self.server.token and self.headers["Authorization"] != f"Bearer {self.server.token}":
            return self.missing("RepoNotFound")
        branch = name if revision in (None, "main") else f"{name}@{revision}"
        if branch not in self.server.repositories and branch != name:
            return self.missing("RevisionNotFound")
        files = self.server.repositories[branch]
        commit = hashlib.sha1(b"".join(files[key] for key in sorted(files))).hexdigest()
        self.server.repositories[f"{name}@{commit}"] = dict(files)
        if action == "resolve" and filename in files:
            headers = {"ETag": hashlib.sha1(files[filename]).hexdigest(), "X-Repo-Commit": commit}
            return self.reply(files[filename], headers=headers)
        if filename:
            return self.missing("EntryNotFound", commit)
        if action == "tree":
            return self.reply([{"type": "file", "path": n, "size": len(d), "oid": commit} for n, d in files.items()])
        card = metadata_of(files.get("README.md", b"").decode())
        tags = {key: card[key] for key in card.keys() & {"pipeline_tag", "library_name"}}
        return self.reply({"id": name, "sha": commit, "siblings": [{"rfilename": key} for key in files], **tags})

    def missing(self, code, commit=COMMIT):
        return self.reply({"error": "not found"}, 404, {"X-Error-Code": code, "X-Repo-Commit": commit})

    do_HEAD = do_GET


@contextmanager
def mock_hub(token=None):
    """With a token, every repository is private."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.repositories = f"http://127.0.0.1:{server.server_port}", defaultdict(dict)
        server.token = token
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
