"""The NumPy scorer against the torch model, on the same stored files."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from ordersum_hf import OrderSumForExtractiveSummarization, Summarizer, checkpoint
from ordersum_hf.scoring.model import ModelScorer
from ordersum_hf.scoring.table import TableScorer
from ordersum_hf.scoring.table_head import gelu
from ordersum_hf.text.sources import read_source
from tests.helpers import READER, ROOT, SMALL_BUDGET, as_if_trained

WILDFIRE, PAPER = ((ROOT / "examples" / name).read_text() for name in ("wildfire.txt", "emcee_paper.md"))
# Over a block of sentences, a window of tokens in one sentence, no word at all, and what a tokenizer might act on.
LONG = {"sentences": [" ".join(random.Random(seed).sample(PAPER.split(), 15)) + "." for seed in range(200)]}
TEXTS = [
    WILDFIRE,
    PAPER,
    LONG,
    "One.",
    "",
    {"sentences": ["?!", ""]},
    {"sentences": ["pier " * 700, "É [SEP] 北 \ud83d."]},
]
HEAD = SMALL_BUDGET | {"word_vectors": False}
KINDS = {
    "no layers": {"pooling": "mean"},
    "colo": {"pooling": "mean", "reranker": "colo", "precedence_head": True},
    "no word head": HEAD | {"word_head": False, "sentence_features": False, "structure_features": True},
    "no precedence": HEAD | {"precedence_head": False, "query_cosine_weight": 2.0},
    "reader": READER,
    "prose": HEAD | {"text_layout": "prose", "window_size": 64, "long_documents": "truncate"},
}
pytestmark = pytest.mark.filterwarnings("ignore:This (checkpoint's tokenizer|model reads only)|No sentence")


def saved(folder, **options):
    torch.manual_seed(0)
    table = AutoModel.from_pretrained(checkpoint()).encoder
    model = as_if_trained(OrderSumForExtractiveSummarization.from_encoder(table, **options))
    for weight in model.head.parameters():  # Biases and norms start at values that would hide a slip.
        weight.data += 0.05 * torch.randn_like(weight)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(checkpoint()).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("kind", ["tiny", *KINDS])
def test_it_gives_the_torch_model_s_arrays_and_summaries(kind, tmp_path):
    folder = checkpoint() if kind == "tiny" else saved(tmp_path, **KINDS[kind])
    ours = Summarizer(folder)
    theirs = Summarizer(ModelScorer(AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)))
    assert type(ours.scorer) is TableScorer
    for text in TEXTS:
        for query in ("", "Which sampler moves?"):
            sources = [read_source(text, "en", "sentences")]
            one, other = (
                own.scorer.score([own.scorer.prepare(sources, query, None)], 8)[0][0] for own in (ours, theirs)
            )
            assert len(one.logits) == len(other.logits)
            for mine, torch_s in zip(one[:-1], other[:-1], strict=True) if len(one.logits) else ():
                assert (mine is None) == (torch_s is None)
                if mine is not None:
                    pair = [getattr(part, "probabilities", part) for part in (mine, torch_s)]
                    np.testing.assert_allclose(*pair, atol=5e-5, rtol=1e-4)
    for options in ({}, {"num_sentences": 7}, {"max_length": 70}):
        one, other = ([result["summary_text"] for result in own(TEXTS, **options)] for own in (ours, theirs))
        assert one == other


def test_gelu():
    values = torch.cat([torch.linspace(-12, 12, 9999), torch.tensor([-1e30, 1e30])])
    np.testing.assert_allclose(gelu(values.numpy()), torch.nn.functional.gelu(values.double()), atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("options", [SMALL_BUDGET, {"pooling": "marker"}, {"pooling": "mean", "dtype": "bfloat16"}])
def test_what_it_cannot_score_goes_to_torch(options, tmp_path):
    summarize = Summarizer(saved(tmp_path, **options))
    assert (type(summarize.scorer), bool(summarize(WILDFIRE)[0]["sentences"])) == (ModelScorer, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "Upgrade"), ({"sentence_layers": 3}, "lacks weights"), (None, "truncated or damaged")],
)
def test_a_faulty_checkpoint_is_refused_by_name(change, message, tmp_path):
    folder = shutil.copytree(checkpoint(), tmp_path / "copy")
    if change:
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | change))
    else:
        (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:-9])
    with pytest.raises((OSError, ValueError), match=message):
        Summarizer(folder)


def test_a_pipeline_reads_the_model_s_weights_as_they_are_now(default, monkeypatch):
    before = default(WILDFIRE, num_sentences=1)[0]["sentences"][0]["score"]
    bias = default.model.head.classifier.bias
    monkeypatch.setattr(bias, "data", bias.data - 1)
    assert default(WILDFIRE, num_sentences=1)[0]["sentences"][0]["score"] < before
