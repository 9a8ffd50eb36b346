"""How often a training micro-batch makes the host wait for the device."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from ordersum_hf.settings import PRESETS

from .measuring import print_table
from .sync_counter import count_syncs
from .training import rows, trainer_for


def counted(args: Namespace, folder: str) -> Iterator[list[Any]]:
    uneven = [rows(1, sentences, 58)[0] for sentences in (2, 6, 15, 30)]
    head = {
        "pooling": "mean",
        "sentence_layers": 2,
        "sentence_features": True,
        "precedence_head": True,
        "word_head": True,
    }
    models = {f"`{preset}`": {"preset": preset} for preset in PRESETS} | {"The head of `small`": head}
    for name, options in models.items():
        trainer = trainer_for(args, folder, uneven, len(uneven), **options)
        counts = count_syncs(trainer, trainer.train_dataset)
        yield [name, counts.total(), ", ".join(f"{count} `{kind}`" for kind, count in counts.most_common())]


def run(args: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Host syncs in a micro-batch of four uneven documents", ["Model", "Syncs", "By"], counted(args, folder)
        )
