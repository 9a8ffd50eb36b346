"""The small models that serve every checkpoint, as safetensors. A checkpoint's copy of this module holds the bytes."""

from pathlib import Path

WEIGHTS = {
    path.stem: path.read_bytes() for path in sorted((Path(__file__).parents[1] / "checkpoints").glob("*.safetensors"))
}
