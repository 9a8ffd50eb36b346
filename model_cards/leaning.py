"""Trains the judge of whether a sentence can be understood alone: `python -m model_cards.leaning runs/data`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.measuring import load_rows
from ordersum_hf.encoding.cues import cue_inputs
from ordersum_hf.encoding.running_words import RunningWords
from ordersum_hf.hub.shipped import SHIPPED
from ordersum_hf.scoring.leaning import phrase_weights
from ordersum_hf.text.blocks import ELIGIBLE
from ordersum_hf.text.sources import read_source
from trainer_plugins.data.picks import read_picks

_BUCKETS, _STRENGTH = 2**16, 0.2
# Our own passages are of fewer kinds than `picks`, so each counts for less.
_WEIGHTS = {"picks": 1.0, "own_picks": 0.3}


def labelled(rows: list[dict[str, Any]]) -> Iterator[tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]]:
    """Of each English document with such labels: the judge's inputs, which sentences are prose, and which lean."""
    for row in rows:
        if row["leans"] is not None and (source := read_source(row["document"], None, "sentences")).language == "en":
            leaning = read_picks(row["document"], source, row["leans"], None, None, row.get("spans")).sentences
            inputs = cue_inputs(
                source.sentences, source.kinds, source.paragraphs, text := RunningWords.of(source.sentences)
            )
            is_prose = np.array([kind in ELIGIBLE for kind in source.kinds])
            yield inputs | text.columns(), is_prose, np.isin(np.arange(len(is_prose)), leaning)


def _design(inputs: dict[str, np.ndarray]) -> Any:
    ids, counts = inputs["phrase_ids"], inputs["word_counts"]
    places = np.arange(len(counts)).repeat(counts * ids.shape[1]), ids.ravel() % _BUCKETS
    phrases = sparse.csr_array((phrase_weights(ids, counts).ravel(), places), (len(counts), _BUCKETS))
    return sparse.hstack([phrases, inputs["cue_features"]], "csr")


if __name__ == "__main__":
    documents = [
        (_design(inputs)[is_prose], leans[is_prose], np.full(is_prose.sum(), weight))
        for name, weight in _WEIGHTS.items()
        for inputs, is_prose, leans in labelled(load_rows(Path(sys.argv[1], name), "train"))
    ]
    features, labels, weights = zip(*documents, strict=True)
    model = LogisticRegression(C=_STRENGTH, max_iter=500)
    model.fit(sparse.vstack(features), np.concatenate(labels), np.concatenate(weights))
    parts = {"phrases": model.coef_[0, :_BUCKETS], "cues": model.coef_[0, _BUCKETS:], "bias": model.intercept_}
    save_file({name: values.astype(np.float16) for name, values in parts.items()}, SHIPPED / "leaning.safetensors")
