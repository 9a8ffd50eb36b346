import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.helpers import ROOT
from trainer_plugins.cli import main

from .running import TEXT, pdf


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
@pytest.mark.parametrize("token", ["", " "])
def test_no_other_address_without_a_token(host, token, monkeypatch, capsys):
    monkeypatch.setenv("ORDERSUM_TOKEN", token)
    assert main(["serve", "--host", host]) == 2
    assert re.search("ORDERSUM_TOKEN.*--no_token", capsys.readouterr().err)


@pytest.mark.parametrize(("flags", "token"), [([], "s3cret"), (["--no_token"], None)])
def test_the_flags_reach_the_application(flags, token, monkeypatch):
    from ordersum_hf.serve import app

    given = {}
    monkeypatch.setenv("ORDERSUM_TOKEN", "s3cret\n")
    monkeypatch.setattr(app, "create_app", lambda _, **options: given.update(options))
    monkeypatch.setattr(app.uvicorn.Server, "run", lambda _, sockets: given.update(at=sockets[0].getsockname()[0]))
    assert main(["serve", "--port", "0", "--allowed-host", "a.example", "--allowed_host", "b.example", *flags]) == 0
    assert given == {"token": token, "allowed_hosts": ["127.0.0.1", "a.example", "b.example"], "at": "127.0.0.1"}


def test_a_port_that_is_taken(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "Try another --port" in capsys.readouterr().err


@pytest.mark.slow
def test_the_space_starts_the_server(tmp_path):
    space = {"SPACE_HOST": "a-b.hf.space", "GRADIO_SERVER_NAME": "127.0.0.1", "GRADIO_SERVER_PORT": "0"}
    environment = os.environ | space | {"TMPDIR": str(tmp_path), "ORDERSUM_TOKEN": ""}
    command = [sys.executable, ROOT / "examples" / "space" / "app.py"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            with httpx.Client(base_url=url, headers={"host": space["SPACE_HOST"]}, timeout=60) as client:
                assert client.get("/").status_code == 200
                assert (
                    len(client.post("/files", files=[("files", ("a.pdf", pdf())), ("files", ("b", TEXT))]).json()) == 2
                )
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.stderr.read() == ""
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []
