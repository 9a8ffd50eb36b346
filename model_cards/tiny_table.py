"""Makes the vocabulary and the table of word vectors that `model_cards/tiny.yaml` trains on.

    python -m model_cards.tiny_table runs/table [--data FOLDER]

The vocabulary is the words that most training documents use. A word's vector is the teacher's for that word alone,
reduced to its principal components.
"""

import argparse
import re
import string
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer, BertTokenizer

from benchmarks.measuring import load_rows, texts_and_references
from ordersum_hf.configuration_ordersum import WordTableConfig
from ordersum_hf.encoder.table import WordTable

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
_ROWS = {"cnn_dailymail": 5000, "cnn_cased": 3000, "wikipedia_en": 4000, "pmc": 1200, "scitldr": 2000, "qmsum": 300}
_SIZE, _WIDTH, _ENDINGS = 30_000, 64, 1_500
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_LETTERS = string.ascii_lowercase + string.digits
_MARKS = string.punctuation + "‘’“”–—…£€¥°±×≤≥§•"
_BATCH = 256


def vocabulary(texts: Iterable[str], size: int) -> list[str]:
    """Whole words, and the letters and endings that spell any other."""
    documents = Counter(word for text in texts for word in set(re.findall("[a-z0-9]{2,}", text.lower())))
    endings = Counter(word[-length:] for word in documents for length in (2, 3, 4) if len(word) > length + 2)
    pieces = [*_LETTERS, *_commonest(endings, _ENDINGS)]
    fixed = [*_SPECIAL, *_LETTERS, *_MARKS, *(f"##{piece}" for piece in pieces)]
    return fixed + _commonest(documents, size - len(fixed))


def _commonest(counts: Counter[str], size: int) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))[:size]


@torch.no_grad()
def distil(entries: list[str], teacher: str, width: int) -> WordTable:
    tokenizer, encoder = AutoTokenizer.from_pretrained(teacher), AutoModel.from_pretrained(teacher)
    ids = tokenizer([entry.removeprefix("##") for entry in entries])["input_ids"]
    lengths = torch.tensor(list(map(len, ids)))
    vectors = torch.zeros(len(entries), encoder.config.hidden_size)
    for length in lengths.unique():
        for rows in (lengths == length).nonzero()[:, 0].split(_BATCH):
            vectors[rows] = encoder(torch.tensor([ids[row] for row in rows]))[0].mean(1)
    vectors -= vectors.mean(0)
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:width].T
    table = WordTable(WordTableConfig(vocab_size=len(entries), hidden_size=width))
    table.embed_tokens.weight.copy_(torch.nn.functional.layer_norm(reduced, (width,)))
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Makes the table of word vectors for `tiny`.")
    parser.add_argument("folder")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    args = parser.parse_args()
    sets = (load_rows(args.data / name, f"train[:{rows}]") for name, rows in _ROWS.items())
    entries = vocabulary((text for rows in sets for text in set(texts_and_references(rows)[0])), _SIZE)
    BertTokenizer(vocab={entry: number for number, entry in enumerate(entries)}).save_pretrained(args.folder)
    distil(entries, TEACHER, _WIDTH).save_pretrained(args.folder)
