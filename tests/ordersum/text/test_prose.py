import random

import pytest
from transformers import AutoTokenizer

from ordersum_hf import OrderSumConfig
from ordersum_hf.encoding.documents import encode_sentences
from tests.helpers import FILLER

PROSE = [
    "The driver from Chicago didn't say \"no\" to the $5 fare (her rival's idea).",
    "In February, NASA called it 'a mistake' and left.",
]
TOKENIZED = [
    "the driver from chicago did n't say `` no '' to the $ 5 fare ( her rival 's idea ) .",
    "in february , nasa called it ' a mistake ' and left .",
]


@pytest.mark.parametrize("sentences", [PROSE, TOKENIZED], ids=["as written", "tokenized"])
@pytest.mark.slow
def test_bart_reads_what_its_tokenizer_makes_of_the_running_text(sentences):
    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-large-cnn")
    encoded = encode_sentences(sentences, tokenizer, OrderSumConfig(pooling="mean", text_layout="prose"), False)
    assert encoded.input_ids.tolist() == tokenizer(" " + " ".join(PROSE))["input_ids"]


def test_windows_are_closed_fit_and_lose_nothing(tokenizer):
    rng = random.Random(0)
    for _ in range(200):
        sentences = [" ".join(rng.choices(FILLER, k=rng.randint(0, 20))) for _ in range(rng.randint(1, 8))]
        config = OrderSumConfig(pooling="mean", text_layout="prose", window_size=rng.randint(8, 30))
        words, truncate = " ".join(sentences).split(), rng.random() < 0.5
        encoded = encode_sentences(sentences, tokenizer, config, truncate)
        tokens = tokenizer.convert_ids_to_tokens(encoded.input_ids)
        windows = [window.split() for window in " ".join(tokens).split("[CLS]")[1:]]
        assert all(window[-1] == "[SEP]" and len(window) < config.window_size for window in windows)
        assert (len(windows) == 1) if truncate else (encoded.cut_tokens == 0)
        owned = [(token, owner) for token, owner in zip(tokens, encoded.sentence_ids, strict=True) if token[0] == "w"]
        expected = [(word, number) for number, text in enumerate(sentences, start=1) for word in text.split()]
        assert owned == expected[: len(words) - encoded.cut_tokens]
        assert set(encoded.sentence_ids) == set(range(len(encoded.token_counts) + 1))
