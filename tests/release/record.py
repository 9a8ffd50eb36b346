"""Records a release: what it stores, what it answers and what it exports. The tests beside this file hold us to that.

Run it once for each release, with that release's code first on the path:

    git worktree add ../release COMMIT
    PYTHONPATH=../release python tests/release/record.py tests/release/format_N.zip

It is one archive so that no formatter or search-and-replace reaches the code inside its checkpoints.
"""

import argparse
import inspect
import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import datasets
from peft import LoraConfig
from transformers import pipeline

import ordersum_hf
import trainer_plugins
from tests.helpers import FILLER, SMALL_BUDGET, new_model, save_encoder, training_arguments, uneven_rows
from trainer_plugins.cli import main

COMMANDS = ("summarize", "train", "evaluate", "convert", "train-orderer")
ROWS = uneven_rows(8)
CLUSTER = {"documents": [{"text": row["text"], "date": f"2020-01-0{9 - day}"} for day, row in enumerate(ROWS[:3])]}
PAPER_MODELS = [{}, {"preset": "xsum"}, {"preset": "wikihow"}, {"preset": "pubmed"}]
PAPER_MODELS += [{"reranker": "colo"}, {"reranker": "none"}, {"slot_order": "score"}]


def repetitive_texts():
    """From so few words that sentences recur, and blocking often rules out every candidate."""
    rng = random.Random(0)

    def sentence(words):
        return " ".join(rng.choices(FILLER[:words], k=rng.randint(1, 12))).capitalize() + "."

    return [" ".join(sentence(words) for _ in range(rng.randint(1, 14))) for words in (2, 3, 4, 40) * 6]


def paper_summaries(folder):
    """The paper's models on one document at their trained sizes."""
    summaries = {}
    for options in PAPER_MODELS:
        model = ordersum_hf.OrderSumForExtractiveSummarization.from_pretrained(folder, **options)
        summarize = pipeline("ordersum", model=model, device="cpu")
        counts = [{"num_sentences": size} for size in model.config.summary_sizes]
        for call in ({}, {"block_trigrams": False}, {"order": "score"}, *counts):
            results = summarize(repetitive_texts(), **call)
            summaries[f"{options} {call}"] = [[s["index"] for s in result["sentences"]] for result in results]
    return summaries


def scores(name, **loading):
    """The reranker's cosine, its summary, and every sentence's score."""
    (result,) = pipeline(model=name, device="cpu", **loading)(ROWS[1]["text"], return_source=True)
    return [result["score"], *(s["index"] for s in result["sentences"]), *(s["score"] for s in result["source"])]


def losses(dataset):
    model = ordersum_hf.OrderSumForExtractiveSummarization.from_pretrained("whole")
    metrics = trainer_plugins.OrderSumTrainer(model, training_arguments("scratch")).evaluate(dataset)
    return {name: metrics[f"eval_{name}"] for name in ("sentence_loss", "ranking_loss", "word_loss", "rougeL")}


def orders(orderer):
    sentences = [f"{text}." for row in ROWS[:3] for text in row["text"].removesuffix(".").split(". ")[:3]]
    return {
        method: ordersum_hf.order_sentences(sentences, CLUSTER["documents"], method, orderer=orderer)
        for method in ("auto", "precedence", "iagl", "agl", "chronological", "topical", "position")
    }


def signatures():
    """For each exported function, class and method: its positional parameters, and all that can be named."""
    found = {}
    for package in (ordersum_hf, trainer_plugins):
        for name in package.__all__:
            member = getattr(package, name)
            methods = [m for m in vars(member) if not m.startswith("_")] if inspect.isclass(member) else []
            for label, function in [(name, member), *((f"{name}.{m}", getattr(member, m)) for m in methods)]:
                if inspect.isroutine(function) or function is member:
                    named = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
                    found[f"{package.__name__}.{label}"] = {
                        "positional": [p.name for p in named if p.kind == p.POSITIONAL_OR_KEYWORD],
                        "named": [p.name for p in named if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)],
                        "required": [p.name for p in named if p.default is p.empty and "VAR" not in p.kind.name],
                    }
    return found


def flags(command):
    """Each flag's choices, read from the parser that is about to print the command's help."""
    found = {}

    def read(parser, *_):
        for action in parser._actions:
            found.update({key: [str(c) for c in action.choices or ()] for key in action.option_strings})
        raise SystemExit

    with mock.patch.object(argparse.ArgumentParser, "print_help", read):
        try:
            main([command, "--help_all" if command == "train" else "--help"])
        except SystemExit:
            return found


def result_keys():
    results = pipeline("ordersum", model="whole", device="cpu")([ROWS[0]["text"], CLUSTER], return_source=True)
    return [[list(result), list(result["sentences"][0]), list(result["source"][0])] for result in results]


def trained(peft_config=None, **options):
    model = new_model(os.path.abspath("encoder"), **options)
    # Relative, so that the folders work wherever the archive is unpacked.
    model.name_or_path = model.config.name_or_path = model.config.encoder_name = "encoder"
    model.config.text_config.name_or_path = "encoder"
    if model.config.word_head:
        model.head.words.embeddings.weight.data.zero_()  # Rows that no word reaches then compress to nothing.
    args = training_arguments("scratch", learning_rate=1e-2)
    trainer = trainer_plugins.OrderSumTrainer(model, args, train_dataset=ROWS, peft_config=peft_config)
    trainer.train()
    return trainer


def record():
    save_encoder("encoder")
    for name, options in (("whole", SMALL_BUDGET), ("paper", {})):
        pipeline("ordersum", model=(whole := trained(**options)).model).save_pretrained(name)
    trained(freeze_encoder=True, **SMALL_BUDGET).model.save_pretrained("head_only", head_only=True)
    trained(LoraConfig(r=2), **SMALL_BUDGET).save_model("adapter")
    for name in ("training_args.bin", "README.md"):
        Path("adapter", name).unlink()
    model = ordersum_hf.OrderSumForExtractiveSummarization.from_pretrained("whole")
    prepared = trainer_plugins.prepare_dataset(datasets.Dataset.from_list(ROWS), whole.processing_class, model.config)
    prepared.save_to_disk("dataset")
    clusters = [{"documents": [row["text"]], "summary": row["summary"]} for row in ROWS]
    trainer_plugins.train_orderer(clusters).save("orderer.safetensors")
    return {
        "scores": {name: scores(name, task="ordersum") for name in ("whole", "paper", "head_only", "adapter")},
        "paper_summaries": paper_summaries("paper"),
        "parameters": [name for name, _ in model.named_parameters()],
        "losses": losses(datasets.load_from_disk("dataset")),
        "orders": orders("orderer.safetensors"),
        "signatures": signatures(),
        "flags": {command: flags(command) for command in COMMANDS},
        "result_keys": result_keys(),
        "presets": {
            preset: ordersum_hf.OrderSumConfig(preset=preset or None).options()
            for preset in ("", "cnn_dailymail", "xsum", "wikihow", "pubmed", "auto")
        },
    }


if __name__ == "__main__":
    archive = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("record.json").write_text(json.dumps(record()))
        shutil.rmtree("scratch")
        shutil.make_archive(str(archive.with_suffix("")), "zip")
