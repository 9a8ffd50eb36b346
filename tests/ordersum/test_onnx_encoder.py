import pytest
import torch

from ordersum_hf.onnx_encoder import OnnxEncoder
from ordersum_hf.windows import encode_windows
from tests.helpers import ROOT, as_if_trained, batch_of, new_model, save_encoder, summarizer_of, uneven_rows

pytest.importorskip("onnxruntime")


@pytest.mark.parametrize(("kind", "segments"), [("bert", 2), ("roberta", 1)])
def test_the_export_gives_the_encoder_s_vectors_at_any_length(tmp_path, kind, segments):
    model = new_model(save_encoder(tmp_path, kind, type_vocab_size=segments), window_size=40, pooling="mean")
    batch = batch_of(uneven_rows(4), model)
    tokens = [batch[name] for name in ("input_ids", "attention_mask", "sentence_ids")]
    exported = encode_windows(OnnxEncoder(model.encoder, int8=False), model.config, *tokens)
    torch.testing.assert_close(exported, encode_windows(model.encoder, model.config, *tokens), atol=1e-4, rtol=0)


def test_int8_scores_are_close_and_do_not_depend_on_the_batch(default):
    text = (ROOT / "examples" / "wildfire.txt").read_text()
    fast = type(default)(default.model, default.tokenizer, runtime="onnx", device="cpu")
    results = [
        default(text, return_source=True)[0],
        *fast([text, text.replace("Smoke", "Ash")], return_source=True)[:1],
    ]
    plain, together, alone = ([s["score"] for s in r["source"]] for r in [*results, *fast(text, return_source=True)])
    assert together == pytest.approx(alone, abs=1e-5)
    assert together == pytest.approx(plain, abs=0.08)
    assert together != plain


def test_other_encoders_and_runtimes_are_refused(tmp_path):
    model = as_if_trained(new_model(save_encoder(tmp_path, "t5")))
    for runtime, message in [("onnx", "not t5"), ("tflite", "runtime='tflite'")]:
        with pytest.raises(ValueError, match=message):
            summarizer_of(model, runtime=runtime)
