"""A real server on a free loopback port, and files to send it."""

import io
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from reportlab.pdfgen.canvas import Canvas

from tests.helpers import ROOT

TEXT = (ROOT / "examples" / "wildfire.txt").read_text()
PAPER = (ROOT / "examples" / "emcee_paper.md").read_text()
PAGES = [
    ["The harbour board met in May to discuss the north pier.", "Divers had found deep cracks in four of its piles."],
    ["The repairs will cost two million pounds in all.", "The ferry will sail from the south quay until then."],
]


def pdf(pages=PAGES):
    canvas = Canvas(file := io.BytesIO())
    for lines in pages:
        for number, line in enumerate(lines):
            canvas.drawString(72, 600 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def running(app):
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
