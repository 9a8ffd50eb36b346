from types import SimpleNamespace

import httpx
import pytest

from ordersum_hf import Summarizer

from .running import running


@pytest.fixture(scope="session")
def summarizer():
    return Summarizer()


@pytest.fixture(scope="module")
def server(summarizer):
    from ordersum_hf.serve import app  # Gradio is slow to import, and every worker collects these tests.

    work, shelf = app.Work(summarizer), app.Shelf()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "Work", lambda _: work)
        patch.setattr(app, "Shelf", lambda: shelf)
        guard = app.create_app(summarizer, token=None, allowed_hosts=["Docs.example.org:443", "*.example.net"])
    with running(guard) as url:
        yield SimpleNamespace(url=url, guard=guard, work=work, shelf=shelf)


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        yield client
