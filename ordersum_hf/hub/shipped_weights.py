"""The shipped orderers' safetensors files, by similarity. A checkpoint's copy of this module holds their bytes."""

from pathlib import Path

ORDERERS = {
    path.stem.removeprefix("orderer_"): path.read_bytes()
    for path in sorted((Path(__file__).parents[1] / "checkpoints").glob("orderer_*.safetensors"))
}
