"""`ordersum serve` under load, beside `Summarizer` in a loop. The clients run on the same cores. Linux only."""

import json
import re
import subprocess
import sys
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.measuring import load_rows, print_table
from ordersum_hf import Summarizer

_CLIENTS, _SECONDS, _LOOP_SECONDS, _SPELLS, _EVERY_UPLOAD = 16, 600, 20, 10, 100
_FORM = '--x\r\nContent-Disposition: form-data; name="files"; filename="story.txt"\r\n\r\n{}\r\n--x--\r\n'


def _in_a_loop(summarize: Summarizer, texts: list[str]) -> tuple[float, list[str]]:
    """Texts a second, over whole rounds; and their summaries."""
    start, done = time.perf_counter(), 0
    while time.perf_counter() - start < _LOOP_SECONDS:
        summaries, done = [summarize(text)[0]["summary_text"] for text in texts], done + len(texts)
    return done / (time.perf_counter() - start), summaries


def _client(port: int, texts: list[str], summaries: list[str], first: int, end: float) -> list[tuple[float, bool]]:
    """Each request's time, and whether it was answered rightly."""
    connection, answers = HTTPConnection("127.0.0.1", port, timeout=60), []
    for number in count(first):
        if (start := time.perf_counter()) > end:
            break
        text, is_upload = texts[number % len(texts)], number % _EVERY_UPLOAD == 0
        if is_upload:
            form = {"Content-Type": "multipart/form-data; boundary=x"}
            connection.request("POST", "/files", _FORM.format(text).encode(), form)
        else:
            connection.request("POST", "/", json.dumps({"inputs": text}).encode())
        response = connection.getresponse()
        found = json.load(response)
        is_right = response.status == 200 and (is_upload or found[0]["summary_text"] == summaries[number % len(texts)])
        answers.append((time.perf_counter() - start, is_right))
    return answers


def _megabytes(process: int | str) -> float:
    """Resident, with its readers."""
    children = " ".join(own.read_text() for own in Path(f"/proc/{process}/task").glob("*/children")).split()
    own = int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024
    return own + sum(map(_megabytes, children))


def run(args: Namespace) -> None:
    model, texts = args.model or "tiny", [row["article"] for row in load_rows(args.data / "cnn_cased", args.split)]
    (summarize := Summarizer(model))(texts[0])
    before, summaries = _in_a_loop(summarize, texts)
    command = [sys.executable, "-m", "trainer_plugins.cli", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(_CLIENTS) as pool:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r"http://[\d.]+:(\d+)", line)))
            start, memory = time.perf_counter(), []
            firsts = range(0, len(texts), -(-len(texts) // _CLIENTS))
            clients = [pool.submit(_client, port, texts, summaries, first, start + _SECONDS) for first in firsts]
            for _ in range(_SPELLS):
                time.sleep(_SECONDS / _SPELLS)
                memory.append(_megabytes(server.pid))
            times, are_right = np.array([answer for client in clients for answer in client.result()]).T
            rate = len(times) / (time.perf_counter() - start)
        finally:
            server.terminate()
    loop = (before + _in_a_loop(summarize, texts)[0]) / 2
    waits = " / ".join(f"{1000 * own:.0f}" for own in np.percentile(times, (50, 99)))
    header = [
        "Requests",
        "Errors",
        "Served a second",
        "In a loop",
        "Ratio (target 0.7)",
        "Median / 99th percentile, ms",
    ]
    row = [len(times), int((are_right == 0).sum()), f"{rate:.0f}", f"{loop:.0f}", rate / loop, waits]
    print_table(f"`{model}` with {len(clients)} clients for {_SECONDS} s", header, [row])
    print_table("Memory, MB", [f"{own + 1} min" for own in range(_SPELLS)], [[f"{own:.0f}" for own in memory]])
