"""A table of word vectors in place of the encoder."""

import random
import shutil

import pytest
import torch
from peft import LoraConfig
from transformers import AutoModel, BertTokenizer, pipeline

from model_cards.tiny_table import vocabulary
from ordersum_hf import checkpoint
from ordersum_hf.encoder.batches import pad_documents
from ordersum_hf.encoder.windows import encode_windows
from ordersum_hf.encoding import remembered
from ordersum_hf.encoding.documents import TOKEN_INPUTS, encode_sentences
from ordersum_hf.encoding.tokens import tokenize
from ordersum_hf.hub.tokenizer import own_tokenizer
from ordersum_hf.text.words import canonical
from tests.helpers import READER, ROOT, new_model, synthetic_rows, training_arguments, write_jsonl
from trainer_plugins import DataCollatorForOrderSum, OrderSumTrainer, prepare_dataset
from trainer_plugins.cli import main
from trainer_plugins.data.vector_cache import VectorCache
from trainer_plugins.transfer import match_table, start_head_from

WILDFIRE = (ROOT / "examples" / "wildfire.txt").read_text()


@pytest.fixture
def model():
    return AutoModel.from_pretrained(checkpoint("tiny"))


def test_a_sentence_s_vector_is_the_mean_of_its_tokens_rows(model):
    tokenizer, documents = own_tokenizer(model), [["The pier shut.", "Rust " * 600], ["Ferries wait."]]
    batch = pad_documents([encode_sentences(own, tokenizer, model.config, False).columns() for own in documents], 0)
    vectors = encode_windows(model.encoder, model.config, *(batch[name] for name in TOKEN_INPUTS))[0]
    table = model.get_input_embeddings().weight
    for row, sentences in enumerate(documents):
        torch.testing.assert_close(vectors[row, 1], table[tokenizer(sentences[0])["input_ids"]].mean(0))
    assert not vectors[1, 2].any()


def test_remembered_tokens_are_the_tokenizer_s_own(model, monkeypatch):
    monkeypatch.setattr(remembered, "_MOST_REMEMBERED", 50)
    rng, tokenizer = random.Random(0), own_tokenizer(model)
    pieces = ["Pier", "s", " ", " ", "\n", ",", "[SEP]", "é", "e\u0301", "北", "\u200b", "\x00", "\xa0", "😀", "x" * 60]
    for _ in range(200):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(3)]
        expected = tokenizer(list(map(canonical, texts)), add_special_tokens=False, split_special_tokens=True)
        assert [own.ids for own in tokenize(texts, tokenizer, False, False)] == expected["input_ids"]
    assert remembered.can_remember(tokenizer)
    tokenizer.add_tokens(["north pier"])
    assert tokenize(["north pier"], tokenizer, False, False)[0].ids == [len(tokenizer) - 1]


def test_the_vocabulary_keeps_the_words_of_most_documents_and_spells_the_rest():
    texts = ["Piers crack. Rust rust rust rust.", "Piers crack.", "Piers stand."]
    entries = vocabulary(texts, len(vocabulary(texts, 10**6)) - 2)
    tokenizer = BertTokenizer(vocab={entry: number for number, entry in enumerate(entries)})
    assert tokenizer.tokenize("Piers crack, rust") == ["piers", "crack", ",", "r", "##u", "##s", "##t"]


@pytest.mark.parametrize("way", ["whole", "head_only", "trainer", "command"])
def test_what_is_tuned_from_it_outlives_it(tmp_path, way):
    start, tuned = shutil.copytree(checkpoint("tiny"), tmp_path / "start"), tmp_path / "tuned"
    model, rows = AutoModel.from_pretrained(start), synthetic_rows(8)
    if way == "command":
        data = ["--train_file", write_jsonl(tmp_path / "rows.jsonl", rows), "--max_steps", "2", "--head_only"]
        assert main(["train", "--model", str(start), "--output_dir", str(tuned), *data]) == 0
    elif way == "trainer":
        trainer = OrderSumTrainer(model, training_arguments(tuned), train_dataset=rows)
        trainer.train()
        trainer.save_model()
    else:
        model.save_pretrained(tuned, head_only=way == "head_only")
    shutil.rmtree(start)
    summarize = pipeline("ordersum", model=str(tuned), device="cpu")
    assert summarize(WILDFIRE)[0]["summary_text"]
    assert torch.equal(summarize.model.get_input_embeddings().weight, model.get_input_embeddings().weight)
    assert summarize.tokenizer.tokenize("The harbour") == ["the", "harbour"]


def test_an_adapter_is_refused(model, tmp_path):
    with pytest.raises(ValueError, match="no layers for an adapter"):
        OrderSumTrainer(model, training_arguments(tmp_path), train_dataset=synthetic_rows(4), peft_config=LoraConfig())


def test_an_encoder_with_the_table_s_knowledge_takes_over_its_head_without_training(model, tmp_path):
    options = READER | {"sentence_layers": 2, "sentence_hidden_size": 128}
    new, tokenizer = new_model(AutoModel.from_pretrained(checkpoint("tiny")).encoder, **options), own_tokenizer(model)
    with torch.no_grad():
        new.encoder.embed_tokens.weight.copy_(new.encoder.embed_tokens.weight.flip(1))
    model.head.context.structure.weight.data.zero_()
    model.head.context.structure.bias.data.zero_()
    rng, known = random.Random(0), list(tokenizer.convert_ids_to_tokens(list(range(2000, 6000))))
    texts = [" ".join(" ".join(rng.sample(known, 8)).capitalize() + "." for _ in range(40)) for _ in range(40)]
    rows = prepare_dataset([{"text": text, "summary": text[:60]} for text in texts], tokenizer, model.config)

    def gap():
        with torch.no_grad():
            batch = DataCollatorForOrderSum(tokenizer, model.config)(rows[:2]) | {"labels": None}
            return (new(**batch).logits - model(**batch).logits).abs().mean()

    start_head_from(new, model)
    before = gap()
    match_table(new, model, rows[2:], VectorCache(new, str(tmp_path)))
    assert gap() < before / 5
