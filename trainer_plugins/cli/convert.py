"""`ordersum convert`."""

from argparse import Namespace

from ..lightning import convert_lightning


def run(args: Namespace) -> int:
    options = {"window_size": args.window_size, "reranker": args.reranker}
    for part in convert_lightning(args.checkpoint, args.encoder, args.preset, **options):
        part.save_pretrained(args.output_dir)
    return 0
