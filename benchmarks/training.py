"""What the ranking loss adds to a training step, and what the cache saves. Random weights and text; no network."""

import random
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModel, BartConfig, BertConfig, PreTrainedTokenizerFast, PrinterCallback, TrainerCallback

from benchmarks.measuring import in_turns, print_table
from ordersum_hf import OrderSumForExtractiveSummarization
from trainer_plugins import OrderSumTrainer, OrderSumTrainingArguments

_WORDS = [f"w{number}" for number in range(5000)]
# The paper's mean reference lengths, in words.
_REFERENCE_WORDS = {"cnn_dailymail": 58, "xsum": 23, "wikihow": 63, "pubmed": 210}
_SENTENCE_WORDS = 24


def rows(count: int, sentences: int, reference_words: int) -> list[dict[str, Any]]:
    rng, zipf = random.Random(0), [1 / rank for rank in range(1, len(_WORDS) + 1)]

    def text(length: int) -> str:
        return " ".join(rng.choices(_WORDS, zipf, k=length))

    return [
        {"sentences": [text(_SENTENCE_WORDS) for _ in range(sentences)], "summary": [text(reference_words)]}
        for _ in range(count)
    ]


def trainer_for(args: Namespace, folder: str, data: Any, batch_size: int, **options: Any) -> OrderSumTrainer:
    """The encoder has MiniLM-L6's shape, or with --large BART-large's."""
    shape: Any = (
        BartConfig(decoder_layers=1)
        if args.large
        else BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
    )
    core = Tokenizer(
        models.WordLevel({word: n for n, word in enumerate(["[CLS]", "[PAD]", "[SEP]", *_WORDS])}, "[PAD]")
    )
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=core, cls_token="[CLS]", pad_token="[PAD]", sep_token="[SEP]")
    settings = OrderSumTrainingArguments(
        folder,
        per_device_train_batch_size=batch_size,
        num_train_epochs=2,
        first_phase_steps=0,
        use_cpu=args.device == "cpu",
        vector_cache_dir=folder,
        save_strategy="no",
        disable_tqdm=True,
        dataloader_pin_memory=False,
    )
    model = OrderSumForExtractiveSummarization.from_encoder(AutoModel.from_config(shape), **options)
    trainer = OrderSumTrainer(model, settings, train_dataset=data, processing_class=tokenizer)
    trainer.remove_callback(PrinterCallback)
    return trainer


def steps(args: Namespace, folder: str, batch_size: int) -> Iterator[list[Any]]:
    for preset, reference_words in _REFERENCE_WORDS.items():
        trainer = trainer_for(args, folder, rows(batch_size, 19, reference_words), batch_size, preset=preset)
        model, optimizer = trainer._core.train(), trainer.create_optimizer()
        ready = trainer.data_collator(trainer.train_dataset)
        del ready["patterns"]

        def step(with_ranking: bool) -> None:
            # Sampling the candidates counts as part of the ranking loss's cost.
            batch = trainer.data_collator(trainer.train_dataset) if with_ranking else ready  # noqa: B023
            trainer.compute_loss(model, trainer._prepare_inputs(batch)).backward()  # noqa: B023
            optimizer.step()  # noqa: B023
            optimizer.zero_grad()  # noqa: B023

        alone, both = in_turns([lambda: step(False), lambda: step(True)], 21)
        yield [preset, f"{1000 * alone:.0f} ms", f"{1000 * both:.0f} ms", f"{both / alone:.3f}"]


def epochs(args: Namespace, folder: str) -> list[Any]:
    head = {"pooling": "mean", "sentence_layers": 2, "sentence_features": True, "precedence_head": True}
    trainer = trainer_for(args, folder, rows(160, 32, 58), 16, freeze_encoder=True, **head)
    marks: list[float] = []

    class Clock(TrainerCallback):
        def on_epoch_begin(self, *_: Any, **__: Any) -> None:
            marks.append(time.perf_counter())

        on_train_end = on_epoch_begin

    trainer.add_callback(Clock())
    trainer.train()
    first, second = (end - start for start, end in pairwise(marks))
    return [f"{first:.1f} s", f"{second:.2f} s", f"{first / second:.0f}"]


def run(args: Namespace) -> None:
    torch.manual_seed(0)
    batch_size = 2 if args.device == "cpu" else 8
    with tempfile.TemporaryDirectory() as folder:
        title = f"A step on {batch_size} documents of 495 tokens, all weights trained"
        print_table(title, ["Preset", "BCE alone", "Both losses", "Ratio"], steps(args, folder, batch_size))
        print_table(
            "A frozen encoder, 160 documents", ["First epoch", "Second", "Times faster"], [epochs(args, folder)]
        )
