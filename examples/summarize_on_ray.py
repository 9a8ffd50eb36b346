"""Adds a `summary_text` column to Parquet files with Ray Data, on a cluster or on this machine.

pip install "ray[data]"
python examples/summarize_on_ray.py INPUT COLUMN OUTPUT_FOLDER --workers 2
"""

import argparse

import pyarrow as pa
import ray


class Summarizer:
    """Each worker loads the model once."""

    def __init__(self, column: str) -> None:
        import ordersum_hf

        self.column, self.summarize = column, ordersum_hf.Summarizer()

    def __call__(self, batch: pa.Table) -> pa.Table:
        results = self.summarize([text or "" for text in batch[self.column].to_pylist()])
        return batch.append_column("summary_text", pa.array([result["summary_text"] for result in results]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("input", "column", "output"):
        parser.add_argument(name)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--gpus", type=float, default=0, help="for each worker")
    args = parser.parse_args()

    ray.data.read_parquet(args.input).map_batches(
        Summarizer,
        fn_constructor_args=[args.column],
        batch_format="pyarrow",
        batch_size=32,
        compute=ray.data.ActorPoolStrategy(size=args.workers),
        num_gpus=args.gpus,
    ).write_parquet(args.output)
