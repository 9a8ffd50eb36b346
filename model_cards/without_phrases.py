"""Copies `tiny` without its phrases, for `small` to start from.

    python -m model_cards.without_phrases runs/tiny_without_phrases

Through them it knows its training documents too well to leave a new encoder much to learn from the same ones.
"""

import argparse
import shutil
from pathlib import Path

from safetensors.numpy import load_file, save_file

from ordersum_hf import checkpoint

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    file = shutil.copytree(checkpoint("tiny"), parser.parse_args().folder) / "model.safetensors"
    weights = load_file(file)
    weights["head.context.cues.embeddings.weight"] *= 0
    save_file(weights, file, {"format": "pt"})
