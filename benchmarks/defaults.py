"""What a new user gets with plain `TrainingArguments`: one sentence of a trained model, beside the first sentence."""

import sys
import tempfile
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from transformers import AutoTokenizer, Trainer, TrainingArguments, pipeline, set_seed

from ordersum_hf import OrderSumForExtractiveSummarization, checkpoint
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset

from .measuring import load_rows, means, print_table, rouge_table, texts_and_references, with_interval

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_OTHER = "intfloat/e5-small-v2"


class Case(NamedTuple):
    dataset: str
    start: str
    trainer: type[Trainer] = OrderSumTrainer


CASES = {
    "minilm": Case("scitldr", _MINILM),
    "minilm-stock": Case("scitldr", _MINILM, Trainer),
    "small": Case("scitldr", "small"),
    "e5": Case("scitldr", _OTHER),
    "xsum-minilm": Case("xsum", _MINILM),
    "xsum-small": Case("xsum", "small"),
}


def train(case: Case, rows: list[dict[str, Any]], folder: Path) -> None:
    set_seed(0)
    if case.start == "small":
        model = OrderSumForExtractiveSummarization.from_pretrained(checkpoint("small"), preset="auto")
    else:
        model = OrderSumForExtractiveSummarization.from_encoder(case.start, preset="auto")
    tokenizer, collator = AutoTokenizer.from_pretrained(model.config.encoder_name), None
    if case.trainer is Trainer:
        rows, collator = (
            prepare_dataset(rows, tokenizer, model.config),
            DataCollatorForOrderSum(tokenizer, model.config),
        )
    trainer = case.trainer(model, TrainingArguments(str(folder)), collator, rows, processing_class=tokenizer)
    with redirect_stdout(sys.stderr):
        trainer.train()
    trainer.save_model()


def measure(case: Case, args: Namespace, folder: Path) -> list[Any]:
    if not (folder / "model.safetensors").exists():
        train(case, load_rows(args.data / case.dataset, "train"), folder)
    texts, references = texts_and_references(load_rows(args.data / case.dataset, args.split))
    summarize = pipeline("ordersum", model=str(folder))
    results = summarize(texts, num_sentences=1, return_source=True)
    leads = rouge_table(([result["source"][0]["text"]] for result in results), references)
    best = (max(result["source"], key=lambda sentence: sentence["score"]) for result in results)
    extractor = rouge_table(([sentence["text"]] for sentence in best), references)
    ours = rouge_table(([result["summary_text"]] for result in results), references)
    names = [f"`{name}`" for name in (case.dataset, case.start.split("/")[-1], case.trainer.__name__)]
    return [*names, leads[:, 0].mean(), extractor[:, 0].mean(), means(ours), with_interval((ours - leads)[:, 0])]


def run(args: Namespace) -> None:
    header = ["Set", "Start", "Trainer", "Lead", "Top-scored sentence", "Pipeline", "ROUGE-1 over the lead"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = (measure(CASES[name], args, Path(args.runs or scratch, name)) for name in args.cases or CASES)
        print_table(f"Default arguments, on {args.split} rows", header, rows)
