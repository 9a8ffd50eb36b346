import pytest
import torch
from transformers import AutoConfig, AutoModel

from ordersum_hf import OrderSumConfig, OrderSumForExtractiveSummarization
from ordersum_hf.encoding.documents import encode_sentences
from tests.helpers import ENCODERS, SMALL_BUDGET, batch_of, largest_difference, new_model, save_encoder, uneven_rows


@pytest.fixture(scope="module", params=ENCODERS)
def any_encoder(request, tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp(request.param), request.param)


def test_the_pretrained_weights_give_the_sentence_vectors(any_encoder):
    model, plain = new_model(any_encoder), AutoModel.from_pretrained(any_encoder)
    plain = plain.get_encoder() if plain.config.is_encoder_decoder else plain
    batch = batch_of([{"text": "W1 w2. W3.", "summary": "W3."}], model)
    ids = batch["input_ids"]
    assert ids.tolist() == [[0, 3, 19, 20, 4, 2, 3, 21, 4, 2]]
    segments = (
        {"token_type_ids": torch.tensor([[0] * 6 + [1] * 4])} if plain.config.model_type in ("bert", "roberta") else {}
    )
    torch.testing.assert_close(model(**batch).vectors, plain(ids, **segments)[0][:, [0, 1, 6]])


@pytest.mark.parametrize("options", [{}, SMALL_BUDGET], ids=["paper", "small budget"])
def test_round_trip_and_gradients(any_encoder, options, tmp_path):
    model = new_model(any_encoder, **options)
    batch = batch_of(uneven_rows(3), model)
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    assert isinstance(loaded, OrderSumForExtractiveSummarization)
    assert largest_difference(model.state_dict(), loaded.state_dict()) == 0
    torch.testing.assert_close(loaded(**batch).loss, model(**batch).loss)

    loaded.train()(**batch).loss.backward()
    assert [name for name, weight in loaded.named_parameters() if weight.grad is None] == []


@pytest.mark.parametrize("live", [False, True], ids=["by name", "live module"])
def test_padding_changes_no_score(any_encoder, live, monkeypatch):
    monkeypatch.setattr(
        "ordersum_hf.encoder.windows._CPU_LEAST_FILL", 0
    )  # Short and long windows share a call, as on a GPU.
    model = new_model(AutoModel.from_pretrained(any_encoder) if live else any_encoder, window_size=40, **SMALL_BUDGET)
    rows = uneven_rows(4)
    together = model(**batch_of(rows, model))
    for number, row in enumerate(rows):
        alone = model(**batch_of([row], model))
        count = alone.logits.shape[1]
        torch.testing.assert_close(together.logits[number, :count], alone.logits[0], atol=1e-5, rtol=0)
        torch.testing.assert_close(together.vectors[number, : count + 1], alone.vectors[0], atol=1e-5, rtol=0)
        assert not together.logits[number, count:].sigmoid().any()


def test_a_full_window_fits_the_encoder(any_encoder):
    model = new_model(any_encoder)
    batch = batch_of([{"sentences": ["w1 " * 700, "W2."], "summary_indices": [1]}], model)
    assert model(**batch).logits.shape == (1, 2)


def test_a_bf16_encoder_works_with_the_fp32_head(encoder):
    model = new_model(encoder, dtype="bfloat16")
    outputs = model(**batch_of(uneven_rows(2), model))
    assert (model.encoder.dtype, outputs.vectors.dtype) == (torch.bfloat16, torch.float32)
    assert outputs.loss.isfinite()


def test_resized_embeddings_and_own_markers_survive_saving(encoder, tmp_path):
    model = new_model(encoder, document_marker_id=230)
    model.resize_token_embeddings(231)
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    batch = batch_of(uneven_rows(1), loaded)
    assert batch["input_ids"][0, 0] == 230
    torch.testing.assert_close(loaded(**batch).logits, model(**batch).logits)


def test_a_literal_marker_stays_text(tokenizer):
    ids = encode_sentences(["w1 [SEP] w2"], tokenizer, OrderSumConfig(), truncate=False).input_ids
    assert tokenizer.convert_ids_to_tokens(ids) == ["[CLS]", "[UNK]", "w1", "[", "sep", "]", "w2", "[SEP]"]


def test_windows_hold_every_token_and_truncation_counts_what_it_cuts(tokenizer):
    sentences, config = ["w1 w2", "w3 " * 12, "w4"], OrderSumConfig(window_size=10)
    whole = encode_sentences(sentences, tokenizer, config, truncate=False)
    assert whole.sentence_ids.tolist() == [0, *[1] * 4, 0, *[2] * 9, 0, *[2] * 7, 0, *[3] * 3]
    cut = encode_sentences(sentences, tokenizer, config, truncate=True)
    assert (len(cut.input_ids), cut.token_counts, cut.cut_tokens, whole.cut_tokens) == (10, [2, 3], 10, 0)


def test_a_frozen_encoder_has_no_gradients_or_dropout(encoder, tmp_path):
    new_model(encoder, freeze_encoder=True).save_pretrained(tmp_path)
    model = AutoModel.from_pretrained(tmp_path).train()
    assert not model.encoder_trains()
    assert not model.encoder.training
    assert OrderSumForExtractiveSummarization.from_pretrained(tmp_path, freeze_encoder=False).encoder_trains()


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({}, {"sentence", "ranking"}),
        ({"reranker": "none"}, {"sentence"}),
        ({"loss_weights": {"ranking": 0}}, {"sentence"}),
        ({"freeze_encoder": True}, {"sentence"}),
        ({"freeze_encoder": True, **SMALL_BUDGET}, {"sentence", "ranking", "precedence", "word"}),
    ],
)
def test_a_part_counts_as_trained_once_a_training_batch_could_teach_it(encoder, options, parts):
    model = new_model(encoder, **options)
    model(**(batch := batch_of(uneven_rows(2), model)))
    with torch.no_grad():
        model.train()(**batch)
    model(**batch | {"labels": torch.full_like(batch["labels"], -100)})
    assert model.trained_parts() == set()
    model(**batch).loss.backward()
    assert model.trained_parts() == parts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "cnn"}, "Unknown preset 'cnn'.*cnn_dailymail"),
        ({"sentence_layer": 2}, "'sentence_layer'. Did you mean 'sentence_layers'"),
        ({"pooling": "max"}, "pooling='max'"),
        ({"loss_weights": {"rank": 1}}, "Did you mean 'ranking'"),
        ({"loss_weights": {"word": "auto"}}, "must be a number"),
        ({"loss_weights": 0.1}, "must be a dictionary"),
        ({"summary_sizes": [6]}, r"summary_sizes=\[6\]"),
        ({"window_size": 4096}, "window_size=4096 is over"),
        ({"freeze_encoder": "no"}, "True or False"),
        ({"sentence_features": True}, "needs sentence_layers"),
        ({"word_head": True}, "needs sentence_layers"),
        ({"word_vectors": True}, "needs word_head"),
        ({"text_layout": "prose"}, "Set pooling='mean'"),
    ],
)
def test_bad_options_are_named(encoder, options, message):
    with pytest.raises(ValueError, match=message):
        new_model(encoder, **options)


def test_a_model_can_be_built_from_a_config_alone(encoder):
    model = AutoModel.from_config(OrderSumConfig(preset="xsum", text_config=AutoConfig.from_pretrained(encoder)))
    assert model.config.summary_sizes == [1, 2]
    assert model(**batch_of(uneven_rows(2), model)).loss.isfinite()
