"""`ordersum convert`."""

from argparse import Namespace

from ordersum_hf.batch.claims import check_folder, claim_folder


def run(args: Namespace) -> int:
    check_folder(args.output_dir, [args.checkpoint, args.encoder], args.overwrite)
    from ..lightning import convert_lightning  # Loads torch.

    options = {"window_size": args.window_size, "reranker": args.reranker}
    parts = convert_lightning(args.checkpoint, args.encoder, args.preset, **options)
    with claim_folder(args.output_dir, [], args.overwrite):
        for part in parts:
            part.save_pretrained(args.output_dir)
    return 0
