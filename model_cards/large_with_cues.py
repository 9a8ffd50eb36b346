"""Gives a head-only checkpoint the cues and the reader head that it lacks, without changing its sentence scores.

    python -m model_cards.large_with_cues runs/large_news runs/large_with_cues

The phrases are `tiny`'s, since a few hundred documents are too few to learn them from.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from ordersum_hf import checkpoint

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    args = parser.parse_args()
    weights, tiny = (load_file(Path(own, "model.safetensors")) for own in (args.source, checkpoint("tiny")))
    new = {name: np.zeros_like(own) for name, own in tiny.items() if name.startswith("head.") and name not in weights}
    new["head.context.cues.embeddings.weight"] = tiny["head.context.cues.embeddings.weight"]
    # The reader head's factors multiply each other, so at zero they would get no gradient.
    new["head.reader.weight"] += np.random.default_rng(0).normal(0, 0.02, new["head.reader.weight"].shape)
    args.target.mkdir(parents=True)
    save_file(weights | new, args.target / "model.safetensors", {"format": "pt"})
    config = json.loads((args.source / "config.json").read_bytes()) | {"cue_features": True, "reader_head": True}
    (args.target / "config.json").write_text(json.dumps(config))
