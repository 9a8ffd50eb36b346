"""Why sentence markers learn slowly: what their states hold before training, and what one epoch makes of each kind."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoTokenizer, PrinterCallback, pipeline, set_seed

from benchmarks.measuring import load_rows, print_table, rouge_table, texts_and_references, with_interval
from ordersum_hf import OrderSumForExtractiveSummarization
from ordersum_hf.encoder.batches import pad_documents
from ordersum_hf.encoding.documents import encode_sentences
from ordersum_hf.text.sentences import split_sentences
from trainer_plugins import OrderSumTrainer, OrderSumTrainingArguments

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_ENCODERS = (_MINILM, "facebook/bart-large-cnn")
_PROBED = 20


def kinds(tokenizer: Any) -> dict[str, dict[str, Any]]:
    return {
        "The start token": {"pooling": "marker", "sentence_marker_id": tokenizer.cls_token_id},
        "The unknown token": {"pooling": "marker", "sentence_marker_id": "auto"},
        "The mean": {"pooling": "mean", "sentence_marker_id": tokenizer.cls_token_id},
    }


@torch.no_grad()
def probed(name: str, texts: list[str]) -> Iterator[list[Any]]:
    """How alike a text's vectors are, and how often a vector is nearest to the mean of its own sentence's tokens."""
    model = OrderSumForExtractiveSummarization.from_encoder(name, "cnn_dailymail", long_documents="truncate")
    tokenizer, found = AutoTokenizer.from_pretrained(name), {}
    for kind, options in kinds(tokenizer).items():
        model.config.update(options)
        encoded = (encode_sentences(split_sentences(text), tokenizer, model.config, True) for text in texts)
        found[kind] = [model(**pad_documents([own.columns()], 0)).vectors[0, 1:] for own in encoded]
    for kind, vectors in found.items():
        likeness = [1 - functional.pdist(functional.normalize(own)).square().mean() / 2 for own in vectors]
        nearest = (
            ((own - own.mean(0)) @ functional.normalize(means - means.mean(0)).T).argmax(1) == torch.arange(len(own))
            for own, means in zip(vectors, found["The mean"], strict=True)
        )
        yield [
            f"`{name.split('/')[1]}`",
            kind,
            f"{np.mean(likeness):.3f}",
            f"{torch.cat(list(nearest)).float().mean():.0%}",
        ]


def trained(args: Namespace, texts: list[str], references: list[str]) -> Iterator[list[Any]]:
    rows = load_rows(args.data / "scitldr", "train")
    leads = rouge_table(([split_sentences(text)[0]] for text in texts), references)[:, 0]
    extractor: dict[str, Any] = {"reranker": "none", "encoder_dropout": False, "attn_implementation": "eager"}
    settings: dict[str, Any] = {"num_train_epochs": 1, "learning_rate": 1e-4, "head_learning_rate": 1e-3}
    settings |= {"warmup_steps": 0.1, "save_strategy": "no", "disable_tqdm": True, "use_cpu": True, "bf16": args.bf16}
    for kind, options in kinds(AutoTokenizer.from_pretrained(_MINILM)).items():
        set_seed(0)
        model = OrderSumForExtractiveSummarization.from_encoder(_MINILM, "xsum", **extractor, **options)
        with tempfile.TemporaryDirectory() as folder:
            trainer = OrderSumTrainer(model, OrderSumTrainingArguments(folder, **settings), train_dataset=rows)
            trainer.remove_callback(PrinterCallback)
            trainer.train()
        results = pipeline("ordersum", model=model, device="cpu")(texts, num_sentences=1)
        scores = rouge_table(([result["summary_text"]] for result in results), references)[:, 0]
        yield [kind, scores.mean(), with_interval(scores - leads)]


def run(args: Namespace) -> None:
    texts, references = texts_and_references(load_rows(args.data / "scitldr", args.split))
    header = ["Encoder", "A sentence's vector", "Cosine within a text", "Nearest to its own sentence"]
    print_table("Before training", header, (row for name in _ENCODERS for row in probed(name, texts[:_PROBED])))
    header = ["A sentence's vector", "ROUGE-1", "Over the first sentence"]
    print_table(f"One epoch on SciTLDR, {len(texts)} {args.split} rows", header, trained(args, texts, references))
