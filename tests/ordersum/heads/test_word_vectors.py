import random
import re

import pytest
import torch
from transformers import AutoTokenizer, ByT5Tokenizer

from ordersum_hf import OrderSumConfig
from ordersum_hf.encoder.batches import pad_documents
from ordersum_hf.encoder.windows import encode_windows
from ordersum_hf.encoding.documents import TOKEN_INPUTS, encode_sentences
from ordersum_hf.text.words import words
from tests.helpers import FILLER, SMALL_BUDGET, batch_of, new_model, training_arguments, uneven_rows
from trainer_plugins import OrderSumTrainer

BART, MINILM = "facebook/bart-large-cnn", "sentence-transformers/all-MiniLM-L6-v2"
LAYOUTS = ["markers", "prose"]


def first_pieces(sentences, tokenizer, truncate=False, **options):
    encoded = encode_sentences(sentences, tokenizer, OrderSumConfig(**SMALL_BUDGET, **options), truncate)
    return [tokenizer.decode([token]).strip() for token in encoded.input_ids[encoded.head_inputs["word_tokens"]]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_word_points_at_its_token_in_any_window(tokenizer, layout):
    rng = random.Random(0)
    for _ in range(200):
        sentences = [
            " ".join(rng.choices([*FILLER, *"." * 50], k=rng.randint(0, 20))) for _ in range(rng.randint(1, 8))
        ]
        found = first_pieces(sentences, tokenizer, text_layout=layout, window_size=rng.randint(8, 30))
        assert found == re.findall(r"w\d+", " ".join(sentences))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_words_past_the_cut_take_the_last_token_that_was_read(tokenizer, layout):
    found = first_pieces(["w1 w2 w3 w4 w5 w6 w7 w8", "w9"], tokenizer, True, text_layout=layout, window_size=8)
    last = {"markers": "w5", "prose": "w6"}[layout]
    assert found == ["w1", "w2", "w3", "w4", "w5", last, last, last]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", [BART, MINILM])
@pytest.mark.slow
def test_real_tokenizers_line_up_after_text_that_changes_length(name, layout):
    tokenizer = AutoTokenizer.from_pretrained(name)
    awkward = [
        "did n't `` no '' $ 5",
        "İİİİ İzmir",
        "straße ßßß",
        "cafe\u0301 ½",
        "北码头",
        "🔥 a\u200bb",
        "\ud800 [SEP] <s>",
    ]
    for text in awkward:
        sentence = f"{text} the fire antidisestablishmentarianism , a town ."
        found = [piece.lower() for piece in first_pieces([text, sentence], tokenizer, text_layout=layout)]
        assert len(found) == len(words(text)) + len(words(sentence))
        assert found[-5:-3] + found[-2:] == ["the", "fire", "a", "town"]
        assert found[-3].startswith("ant")


def test_a_tokenizer_without_offsets_is_refused():
    with pytest.raises(ValueError, match="needs a tokenizer that gives offsets, which ByT5Tokenizer"):
        first_pieces(["A word."], ByT5Tokenizer())


def test_a_word_s_vector_is_the_encoder_s_state_in_its_own_window(encoder, tokenizer):
    model = new_model(encoder, **SMALL_BUDGET, text_layout="prose", window_size=8, alternate_segments=False)
    documents = [["w1 w2 . w3", "w4 w5 w6 w7"], [], ["w8 w9"], []]
    batch = pad_documents([encode_sentences(s, tokenizer, model.config, False).columns() for s in documents], 1)
    inputs = (batch[name] for name in (*TOKEN_INPUTS, "word_tokens"))
    vectors = encode_windows(model.encoder, model.config, *inputs).word_vectors

    def states(text):
        return model.encoder(torch.tensor([tokenizer(text)["input_ids"]]))[0][0]

    torch.testing.assert_close(vectors[0], torch.cat([states("w1 w2 . w3")[[1, 2, 4]], states("w4 w5 w6 w7")[1:-1]]))
    torch.testing.assert_close(vectors[2, :2], states("w8 w9")[1:-1])


def test_data_prepared_without_them_is_refused(encoder):
    batch = batch_of(uneven_rows(2), new_model(encoder, **SMALL_BUDGET | {"word_vectors": False}))
    with pytest.raises(ValueError, match="needs word_tokens"):
        new_model(encoder, **SMALL_BUDGET)(**batch)


@pytest.mark.parametrize("reads_vectors", [True, False])
@pytest.mark.slow
def test_only_with_them_can_the_head_tell_words_apart_by_their_place(encoder, tmp_path, reads_vectors):
    """The summary is a sentence's first two words, whichever they are. The encoder's states hold the position."""
    rng = random.Random(0)
    texts = [rng.sample(FILLER, 6) for _ in range(220)]
    rows = [{"sentences": [" ".join(text)], "summary": " ".join(text[:2])} for text in texts]
    model = new_model(encoder, **SMALL_BUDGET | {"word_vectors": reads_vectors}, freeze_encoder=True)
    args = training_arguments(tmp_path, max_steps=100, learning_rate=1e-2, first_phase_steps=0)
    OrderSumTrainer(model=model, args=args, train_dataset=rows[20:]).train()
    best = model.eval()(**batch_of(rows[:20], model)).word_logits.topk(2).indices
    assert ((best < 2).float().mean() > 0.9) == reads_vectors
