"""Tiny models and a synthetic task, so that most tests download nothing."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast, TrainingArguments, pipeline

from ordersum_hf import OrderSumForExtractiveSummarization
from ordersum_hf.heads.stack import part_names
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainingArguments, prepare_dataset

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the benchmark data is not beside the repository")

# transformers 5.17 has the older name.
CHECKPOINTING = (
    "activation_checkpointing" if hasattr(TrainingArguments, "activation_checkpointing") else "gradient_checkpointing"
)

FILLER = [f"w{number}" for number in range(200)]
CUES = [f"cue{letter}" for letter in "abcdefghij"]
SPECIAL = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
SMALL_BUDGET = {
    "pooling": "mean",
    "sentence_layers": 1,
    "sentence_hidden_size": 32,
    "sentence_features": True,
    "precedence_head": True,
    "word_head": True,
    "word_vectors": True,
}
READER = SMALL_BUDGET | {"word_vectors": False, "cue_features": True, "reader_head": True}

_BERT = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
_NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
_MARKERS = {"cls_token_id": 0, "sep_token_id": 2, "bos_token_id": 0, "eos_token_id": 2}
ENCODERS = {
    "bert": _BERT | _NO_DROPOUT,
    "roberta": _BERT,
    "mpnet": _BERT,
    "modernbert": _BERT | _MARKERS | {"num_hidden_layers": 2},
    "distilbert": {"dim": 32, "n_layers": 1, "n_heads": 2, "hidden_dim": 64},
    "bart": {"d_model": 32, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
    | {"encoder_layers": 1, "decoder_layers": 1, "encoder_attention_heads": 2, "decoder_attention_heads": 2},
    "t5": {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2},
}


def make_tokenizer():
    vocabulary = {token: number for number, token in enumerate([*SPECIAL, ".", "[", "]", "sep", *CUES, *FILLER])}
    core = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    core.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, cls_token="[CLS]", pad_token="[PAD]", sep_token="[SEP]", unk_token="[UNK]"
    )


def save_encoder(folder, kind="bert", **changes):
    tokenizer = make_tokenizer()
    positions = {} if kind == "t5" else {"max_position_embeddings": 256}
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), pad_token_id=1, **positions | ENCODERS[kind] | changes
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def new_model(encoder, preset="cnn_dailymail", **options):
    torch.manual_seed(0)
    return OrderSumForExtractiveSummarization.from_encoder(encoder, preset, **options)


def as_if_trained(model):
    """Random weights, with every part of the model in use."""
    for part in part_names(model.config):
        model.head.flag(part).fill_(1)
    return model


def summarizer_of(model, **options):
    return pipeline("ordersum", model=model, tokenizer=make_tokenizer(), device="cpu", **options)


def synthetic_rows(count, seed=0, sentences=7, cues=3):
    """The summary is the sentences that open with a cue, in the cues' order, wherever they stand."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        filler = rng.sample(FILLER, 4 * sentences) if sentences <= 50 else rng.choices(FILLER, k=4 * sentences)
        parts = [filler[at : at + 4] for at in range(0, len(filler), 4)]
        places = rng.sample(range(sentences), cues)
        for cue, place in zip(CUES, places, strict=False):
            parts[place][0] = cue
        texts = [" ".join(part).capitalize() + "." for part in parts]
        rows.append({"text": " ".join(texts), "summary": " ".join(texts[place] for place in places), "places": places})
    return rows


def uneven_rows(count, seed=0):
    """Documents of 3 to 12 sentences."""
    return [synthetic_rows(1, seed * 1000 + number, sentences=3 + number * 7 % 10)[0] for number in range(count)]


def batch_of(rows, model):
    tokenizer = make_tokenizer()
    return DataCollatorForOrderSum(tokenizer, model.config)(prepare_dataset(rows, tokenizer, model.config))


def training_arguments(folder, kind=OrderSumTrainingArguments, **changes):
    usual = {"max_steps": 4, "learning_rate": 1e-3, "per_device_train_batch_size": 4, "save_strategy": "no"}
    usual |= {"use_cpu": True, "disable_tqdm": True, "report_to": [], "dataloader_pin_memory": False}
    return kind(output_dir=str(folder), **usual | changes)


def chosen(results):
    return [[sentence["index"] for sentence in result["sentences"]] for result in results]


def largest_difference(one, other):
    assert one.keys() == other.keys()
    return max(float((one[name].float() - other[name].float()).detach().abs().max()) for name in one)


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def run_python(*arguments, cwd=ROOT, check=True, **environment):
    """Run a new interpreter."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"OMP_NUM_THREADS": "1"} | environment,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=600,
    )
    assert not check or done.returncode == 0, done.stderr[-4000:]
    return done
