import logging

import pytest
import torch
from huggingface_hub import constants
from transformers import pipeline

from tests.helpers import SMALL_BUDGET, as_if_trained, make_tokenizer, new_model, save_encoder, summarizer_of

# The tiny models run faster without the cost of sharing work between threads.
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def own_vector_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path / "hf_home"))


@pytest.fixture(scope="session")
def tokenizer():
    return make_tokenizer()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny BERT without dropout."""
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny(encoder):
    """A pipeline on random weights with windows of 32 tokens."""
    return summarizer_of(as_if_trained(new_model(encoder, window_size=32, **SMALL_BUDGET)))


@pytest.fixture(scope="session")
def tiny_folder(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tiny.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def default():
    """The shipped default, which needs no download."""
    return pipeline("ordersum", device="cpu")


@pytest.fixture
def logged(caplog, monkeypatch):
    """What the training code logs. transformers keeps its loggers from the root, where pytest listens."""
    logger = logging.getLogger("transformers.ordersum")
    monkeypatch.setattr(logger, "propagate", False)  # Where CI is set it does not, and each message would count twice.
    logger.addHandler(caplog.handler)
    yield caplog
    logger.removeHandler(caplog.handler)
