import json
import os
import random
import signal
import socket
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest
from huggingface_hub import InferenceClient, constants
from huggingface_hub.errors import BadRequestError

from ordersum_hf.serve import limits
from ordersum_hf.serve.payload import PARAMETERS

from .running import PAGES, PAPER, TEXT, pdf, running, until

SECRET = "The vault's code is 7391."


def upload(client, files, path="/files", /, **fields):
    return client.post(path, files=[("files", own) for own in files.items()], data=fields)


def drop(client, name, content):
    return [json.loads(line) for line in upload(client, {name: content}, "/page/files").text.splitlines()]


def show(client, text="", files=(), length=0, question="", view="Summary", several="Apart", **more):
    [event] = (own["id"] for own in client.get("/config").json()["dependencies"] if own["backend_fn"])
    data = [text, files, length, question, view, several]
    return client.post("/gradio_api/run/predict", json={"fn_index": event, "data": data} | more)


def test_the_hub_s_client_works_unchanged(server, summarizer, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    hub = InferenceClient(server.url)
    assert hub.summarization(PAPER).summary_text == summarizer(PAPER)[0]["summary_text"]
    old = {"truncation": "longest_first", "clean_up_tokenization_spaces": True}
    short = hub.summarization(PAPER, generate_parameters={"max_length": 40, "do_sample": False}, **old)
    assert short.summary_text == summarizer(PAPER, max_length=40)[0]["summary_text"]
    with pytest.raises(BadRequestError, match="num_beams"):
        hub.summarization(TEXT, generate_parameters={"num_beams": 4})


def test_many_callers_at_once_each_get_the_library_s_result(client, summarizer):
    inputs = [TEXT, PAPER, PAPER * 6, {"documents": [TEXT, PAPER]}, {"sentences": TEXT.split(". ")}]
    options = [{}, {"num_sentences": 2}, {"query": "Which fire or sampler?"}, {"by": "section"}, {"max_tokens": 70}]
    calls = [{"inputs": item, "parameters": own} for item in inputs for own in options]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda call: client.post("/", json=call).json(), calls))
    assert answers == [summarizer(call["inputs"], **call["parameters"]) for call in calls]
    assert client.post("/", json={"inputs": inputs}).json() == summarizer(inputs)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b"\xff\xfe\xfd", 400, "not JSON"),
        pytest.param(b"[" * 100_000, 400, "nested too deeply", id="nested"),
        ([TEXT], 400, '"inputs"'),
        ({"inputs": 3}, 400, '"inputs" must be'),
        ({"inputs": TEXT, "max_words": 9}, 400, 'go under "parameters"'),
        ({"inputs": TEXT, "parameters": [1]}, 400, "must be an object"),
        ({"inputs": TEXT, "parameters": {"max_word": 9}}, 400, "max_words"),
        ({"inputs": TEXT, "parameters": {"ratio": 0.5, "max_words": 9}}, 400, "Give only one"),
        ({"inputs": [TEXT, {"sentences": [1]}]}, 400, "Input 1: "),
        ({"inputs": TEXT, "parameters": {"model": "small"}}, 400, "model"),
        ({"inputs": TEXT, "parameters": {"orderer": "setup.cfg"}}, 400, "cannot set orderer"),
        ({"inputs": TEXT, "parameters": {"generate_parameters": {"budget_tokenizer": "x"}}}, 400, "cannot set budget"),
        ({"inputs": TEXT, "parameters": {"keep": ["a"] * 101}}, 413, "100 strings"),
        ({"inputs": [""] * 101}, 413, "100 inputs"),
        pytest.param({"inputs": ["a" * 5_100_000] * 2}, 413, "10,000,000 characters", id="long"),
    ],
)
def test_a_bad_request_gets_its_cause(client, body, status, cause):
    response = client.post("/", content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_no_json_makes_the_server_fail(client):
    generator = random.Random(0)
    values = [None, True, 0, -1, 2, 0.5, 1e308, 10**30, "", "de", "\ud800", "section", [], [[]], ["x"], {}, {"a": []}]
    for _ in range(300):
        value = generator.choice(values)
        documents = {"documents": [{"text": TEXT, "date": value}, generator.choice([TEXT, value])]}
        item = generator.choice([TEXT, TEXT, value, documents, {"text": TEXT, "query": value}, {"sentences": value}])
        body = {"inputs": item, "parameters": {generator.choice(PARAMETERS): generator.choice(values)}}
        assert client.post("/", content=json.dumps(body)).status_code in (200, 400), body


def test_a_path_is_only_text(client, tmp_path):
    (path := tmp_path / "secret.txt").write_text(SECRET)
    for item in (str(path), path.as_uri(), {"documents": [str(path), {"text": str(path)}]}):
        response = client.post("/", json={"inputs": item})
        assert response.status_code == 200
        assert "7391" not in response.text


def test_files_apart_and_together(client, summarizer, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = {"../../Pier Report.PDF": pdf(), "bad.docx": b"no archive", "fire.txt": TEXT.encode("utf-16")}
    pier, bad, fire = upload(client, files, parameters='{"num_sentences": 4}').json()
    assert pier["file"] == "Pier Report.PDF"
    assert {(own["text"], own["page"]) for own in pier["sentences"]} == {
        (line, page) for page, lines in enumerate(PAGES, start=1) for line in lines
    }
    assert bad.keys() == {"file", "error"}
    assert fire["summary_text"] == summarizer(TEXT, num_sentences=4)[0]["summary_text"]

    refused = upload(client, files, together="true")
    assert (refused.status_code, refused.json()["error"]) == (422, f"bad.docx: {bad['error']}")
    del files["bad.docx"]
    [both] = upload(client, files, together="True").json()
    assert {own["document"] for own in both["sentences"]} == {0, 1}
    assert list(tmp_path.iterdir()) == []


def test_warnings_go_to_the_caller_and_no_text_is_logged(client, server, capfd, caplog, recwarn, monkeypatch):
    [result] = client.post("/", json={"inputs": TEXT, "parameters": {"keep": [SECRET]}}).json()
    assert SECRET in result["warnings"][0]
    [result] = upload(client, {"a.html": f"<p>{TEXT}</p><p hidden>{SECRET}</p>"}).json()
    assert "a.html: " in result["warnings"][0]
    show(client, TEXT, length=SECRET, view=SECRET, question=SECRET)

    def fail(*_, **__):
        raise RuntimeError(SECRET)

    monkeypatch.setattr(server.work, "summarizer", fail)
    failed = client.post("/", json={"inputs": TEXT})
    assert failed.status_code == 500
    assert "RuntimeError" in failed.json()["error"] and "RuntimeError" in show(client, TEXT).text
    assert caplog.text.count("A request failed with RuntimeError") == 2
    assert "7391" not in repr([capfd.readouterr(), caplog.text, [str(own.message) for own in recwarn], failed.text])


@pytest.mark.parametrize(
    ("files", "fields", "status", "cause"),
    [
        ({}, {"files": "setup.cfg"}, 400, "Send each file itself"),
        ({"a.txt": TEXT}, {"parameters": "{"}, 400, "not JSON"),
        ({"a.txt": TEXT}, {"parameters": '{"orderer": "x"}'}, 400, "cannot set orderer"),
        ({"a.txt": TEXT}, {"max_words": "9"}, 400, "max_words"),
        ({"a.txt": TEXT}, {"together": "maybe"}, 400, "true or false"),
        ({"a.xls": TEXT}, {}, 422, ".xls files cannot be read"),
        ({f"{number}.txt": "" for number in range(21)}, {}, 413, "20 files"),
    ],
)
def test_a_bad_upload_gets_its_cause(client, files, fields, status, cause):
    response = upload(client, files, **fields)
    assert response.status_code == status
    assert cause in response.json()["error"]


def stalled(server, path, length):
    """A request that has sent its headers and no more."""
    address = urlsplit(server.url)
    connection = socket.create_connection((address.hostname, address.port), timeout=60)
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode())
    return connection


@pytest.mark.parametrize("path", ["/", "/files", "/page/files", "/gradio_api/run/predict"])
def test_too_large_a_request_is_refused(server, client, path, monkeypatch):
    with stalled(server, path, 10**9) as connection:
        assert b" 413 " in connection.recv(100)
    monkeypatch.setattr(limits, "MAX_JSON_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 1000)
    chunks = iter([b'--x\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n', b"a" * 2000])
    headers = {"content-type": "multipart/form-data; boundary=x"} if "files" in path else {}
    assert client.post(path, content=chunks, headers=headers).status_code == 413


def test_a_full_queue_refuses_and_a_stalled_sender_loses_its_place(server, client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 1)
    until(lambda: server.guard.requests == 0)
    with stalled(server, "/", 10):
        until(lambda: server.guard.requests == 1)
        busy = client.post("/", json={"inputs": TEXT})
        assert (busy.status_code, busy.headers["retry-after"]) == (429, "1")
        assert client.get("/health").json() == {"status": "ok"}
    until(lambda: server.guard.requests == 0)
    monkeypatch.setattr(limits, "SILENT_SECONDS", 0.05)
    with stalled(server, "/", 10) as connection:
        assert b" 408 " in connection.recv(100)


@pytest.mark.parametrize("ending", ["crashed", "took over"])
def test_a_stuck_reader_holds_up_nobody(server, client, ending, monkeypatch):
    upload(client, {"a.pdf": pdf()})
    stuck = (idle := server.work.uploads.readers._idle)[-1]
    os.kill(stuck.pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        monkeypatch.setattr(limits, "READING_SECONDS", 0.2 if ending == "took over" else 60)
        slow = pool.submit(upload, client, {"slow.pdf": pdf()})
        until(lambda: stuck not in idle)
        if ending == "crashed":
            assert client.post("/", json={"inputs": TEXT}).status_code == 200
            assert upload(client, {"other.pdf": pdf()}).status_code == 200
            assert not slow.done()
            os.kill(stuck.pid, signal.SIGKILL)
        assert ending in slow.result().json()["error"]
    assert stuck.returncode is not None


def test_long_texts_do_not_hold_up_short_ones(server, client, summarizer, monkeypatch):
    started, go_on = [], threading.Event()

    def held(items):
        if items != [TEXT]:
            started.append(items)
            go_on.wait(60)
        return summarizer([TEXT])

    monkeypatch.setattr(server.work, "summarizer", held)
    with ThreadPoolExecutor(3) as pool:
        long = [pool.submit(client.post, "/", json={"inputs": PAPER * 10}) for _ in range(3)]
        until(lambda: len(started) == 2)
        assert client.post("/", json={"inputs": TEXT}).status_code == 200
        assert not any(own.done() for own in long)
        go_on.set()


@pytest.mark.parametrize(
    ("headers", "is_heard"),
    [
        *(({"host": host}, True) for host in ("localhost:80", "[::1]:80", "DOCS.example.org.", "a.example.net:8")),
        *(({"host": host}, False) for host in ("example.org", "localhost.example.com", "aexample.net", "")),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, True),
        ({"host": "localhost:1", "origin": "http://localhost:2"}, False),
        ({"origin": "https://example.com"}, False),
        ({"origin": "null"}, False),
        ({"origin": "https://docs.example.org", "sec-fetch-site": "same-origin"}, True),
        ({"sec-fetch-site": "same-site"}, False),
        ({"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}, False),
    ],
)
def test_other_sites_and_names_are_refused(client, headers, is_heard):
    response = client.post("/", json={"inputs": TEXT}, headers=headers)
    assert response.status_code == (200 if is_heard else 403)
    assert "access-control-allow-origin" not in response.headers


def test_another_site_can_link_to_the_page_but_not_read_it(client):
    statuses = {
        mode: client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-mode": mode}).status_code
        for mode in ("navigate", "cors")
    }
    assert statuses == {"navigate": 200, "cors": 403}


def test_the_token_guards_all_but_the_health_check(server, client, monkeypatch):
    monkeypatch.setattr(server.guard, "token", "s3cret")
    routes = [("GET", path) for path in ("/", "/config", "/docs", "/openapi.json")]
    routes += [("POST", path) for path in ("/", "/files", "/page/files", "/gradio_api/run/predict")]
    for wrong in ("", "Bearer", "Bearer s3cre", "s3cret", "Basic ?", "Basic czNjcmV0", b"Bearer \xe9"):
        assert {client.request(*route, headers={"authorization": wrong}).status_code for route in routes} == {401}
    assert client.get("/health").status_code == client.head("/health").status_code == 200
    assert client.get("/", auth=("anyone", "s3cret")).status_code == 200
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert InferenceClient(server.url, token="s3cret").summarization(TEXT).summary_text


def test_gradio_stores_serves_and_fetches_nothing(server, client, tmp_path):
    (path := tmp_path / "secret.txt").write_text(SECRET)
    own = f"{server.url}/health"
    for route in (f"file={path}", f"file={own}", f"proxy={own}", "deep_link?session_hash=a", "runs", "queue/data"):
        assert client.get(f"/gradio_api/{route}").status_code == 404
    for route in ("upload", "queue/join", "call/show", "api/show", "component_server"):
        assert upload(client, {"a.txt": TEXT}, f"/gradio_api/{route}").status_code == 404
    named = {"path": own, "meta": {"_type": "gradio.FileData"}}
    assert {show(client, **given).status_code for given in ({"text": named}, {"files": [[named, ""]]})} == {400}

    assert "7391" in show(client, SECRET, session_hash="mine").text
    assert server.guard.app.router.routes[-1].app.app.state_holder.session_data == {}
    assert "7391" not in client.get("/").text + client.get("/config").text + show(client).text


def test_the_server_connects_to_nothing(summarizer, monkeypatch):
    from ordersum_hf.serve.app import create_app

    tried, connect = [], socket.socket.connect

    def only_loopback(connection, address):
        tried.append(address[:2])
        assert address[0] == "127.0.0.1"
        return connect(connection, address)

    def look_up(host, port, *_, **__):
        tried.append((host, port))
        assert host == "127.0.0.1"
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, port))]

    monkeypatch.setattr(socket.socket, "connect", only_loopback)
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with running(create_app(summarizer, token=None)) as url, httpx.Client(base_url=url, trust_env=False) as client:
        assert client.get("/").status_code == show(client, TEXT).status_code == 200
    assert set(tried) == {("127.0.0.1", urlsplit(url).port)}


def test_a_dropped_file_is_read_once_and_is_its_visitor_s_alone(server, client, monkeypatch):
    *news, last = drop(client, "pier.pdf", pdf())
    assert [own["status"] for own in news] == ["Reading page 1 of 2", "Reading page 2 of 2", "Choosing sentences"]
    assert drop(client, "pier.pdf", pdf())[-1]["key"] != last["key"]
    monkeypatch.setattr(server.work.uploads, "read", None)
    assert show(client, files=[["pier.pdf", last["key"]]], length=3).json()["data"][0].count("<mark") == 3
    assert "harbour" not in show(client, files=[["pier.pdf", "a guess"]]).text
    client.post("/page/forget", json=last["key"])
    assert "no longer holds it" in show(client, files=[["pier.pdf", last["key"]]]).text


@pytest.mark.parametrize("limit", [("HELD_FILES", 2), ("HELD_CHARACTERS", 2 * len(TEXT))])
def test_the_files_unused_for_longest_are_let_go(server, client, limit, monkeypatch):
    monkeypatch.setattr(limits, *limit)
    first, _ = (drop(client, "fire.txt", TEXT)[-1]["key"] for _ in range(2))
    show(client, files=[["fire.txt", first]])
    third = drop(client, "fire.txt", TEXT)[-1]["key"]
    assert list(server.shelf._held) == [first, third]
    monkeypatch.setattr(limits, "HELD_SECONDS", 0.01)
    show(client, files=[["fire.txt", first]])
    until(lambda: list(server.shelf._held) == [third])


def test_a_long_source_is_shown_around_its_picks(client):
    text = " ".join(f"Pump {number} was checked on day {number % 97}." for number in range(4500))
    html = show(client, text, length=3).json()["data"][0]
    assert html.count("<mark") == 3
    assert 30 <= html.count("<span") <= 180
    assert "only the text around" in html


def test_the_openapi_example_works(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert list(paths) == ["/", "/files", "/health"]
    fields = paths["/"]["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
    [result] = client.post("/", json={name: own["example"] for name, own in fields.items()}).json()
    assert len(result["sentences"]) == 2
