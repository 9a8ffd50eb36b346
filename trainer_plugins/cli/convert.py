"""`ordersum convert`."""

from argparse import Namespace

from .claims import claim_folder


def run(args: Namespace) -> int:
    with claim_folder(args.output_dir, [args.checkpoint, args.encoder], args.overwrite):
        from ..lightning import convert_lightning  # Loads torch.

        options = {"window_size": args.window_size, "reranker": args.reranker}
        for part in convert_lightning(args.checkpoint, args.encoder, args.preset, **options):
            part.save_pretrained(args.output_dir)
    return 0
