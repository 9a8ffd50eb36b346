import json

import numpy as np
import pandas as pd
import pytest
import yaml
from huggingface_hub import ModelCard
from rouge_score.rouge_scorer import RougeScorer
from transformers import AutoModel, pipeline

from ordersum_hf import order_sentences
from ordersum_hf.text.sentences import split_sentences
from tests.helpers import (
    CHECKPOINTING,
    DATA,
    ROOT,
    SMALL_BUDGET,
    largest_difference,
    needs_data,
    save_encoder,
    uneven_rows,
    write_jsonl,
)
from tests.ordersum.many.test_many_documents import newest_first
from trainer_plugins.cli.train_settings import read_settings

ROWS = uneven_rows(8)
QUICK = ["--max_steps", 2, "--use_cpu", "--report_to", "none", "--per_device_train_batch_size", 2]


@pytest.fixture
def pairs(tmp_path):
    return write_jsonl(tmp_path / "pairs.jsonl", ROWS)


@pytest.fixture
def train(ordersum, tmp_path):
    def run(*arguments, name="out"):
        done = ordersum("train", *arguments, *QUICK, "--output_dir", tmp_path / name)
        assert done.status == 0, done.err
        return pipeline("ordersum", model=str(tmp_path / name), device="cpu").model, done

    return run


def test_flags_train_a_model_and_print_only_its_scores(train, encoder, pairs, tmp_path):
    flags = ["--encoder", encoder, "--summary-sizes", 1, 2, "--block_trigrams", "false", "--precedence_head"]
    model, done = train(*flags, "--train_file", pairs, "--validation_file", pairs)
    assert (model.config.summary_sizes, model.config.block_trigrams) == ([1, 2], False)
    assert model.trained_parts() == {"sentence", "ranking", "precedence"}
    assert done.out.split()[::2] == ["rouge1", "rouge2", "rougeL"]
    card = ModelCard.load(tmp_path / "out" / "README.md")
    assert card.data.eval_results[0].dataset_name == "pairs.jsonl"


@pytest.mark.slow
def test_every_form_of_the_data_gives_the_same_model(train, encoder, pairs, tmp_path):
    table = pd.DataFrame(ROWS)[["text", "summary"]]
    (tmp_path / "folder").mkdir()
    table.to_parquet(tmp_path / "folder" / "train.parquet")
    (tmp_path / "a.csv").write_text("My pairs\n\n" + table.rename(columns=str.title).to_csv(sep=";", index=False))
    usual = ["--encoder", encoder, "--train_sampling_strategy", "sequential"]
    sources = [["--train_file", pairs], ["--train_file", tmp_path / "a.csv"], ["--dataset_name", tmp_path / "folder"]]
    sources += [[*source, "--streaming"] for source in sources[::2]]
    first, *others = (train(*usual, *source, name=str(n))[0].state_dict() for n, source in enumerate(sources))
    assert [largest_difference(first, other) for other in others] == [0] * 4


def test_flags_override_a_recipe(tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(
        "learning_rate: 2e-5\nsave_strategy: no\npooling: mean\nsoft_labels: 0.5\nseed: 3\noutput_dir: a\nlora: true"
    )
    run, model, args = read_settings([str(recipe), "--seed", "4", "--soft_labels", "0.1"])
    assert (args.learning_rate, args.save_strategy, args.seed, run.lora) == (2e-5, "no", 4, True)
    assert model == {"pooling": "mean", "soft_labels": 0.1}


@pytest.mark.parametrize("name", ["activation_checkpointing", "gradient_checkpointing"])
def test_a_recipe_may_use_either_release_s_name_for_checkpointing(tmp_path, name):
    (tmp_path / "r.yaml").write_text(f"{name}: true\noutput_dir: a")
    assert getattr(read_settings([str(tmp_path / "r.yaml")]).training, CHECKPOINTING)


@pytest.mark.parametrize("name", ["tiny", "small", "large", "multilingual"])
def test_a_shipped_recipe_reads_the_hub_or_a_local_folder(tmp_path, name):
    def sources(*flags):
        run = read_settings([str(ROOT / "model_cards" / f"{name}.yaml"), *flags]).run
        return {(part["dataset_name"], part.get("dataset_config_name")) for part in [vars(run), *run.train_mix]}

    assert sources() == {("abisee/cnn_dailymail", "3.0.0")}
    with pytest.raises(ValueError, match=f"does not hold {'cnn_dailymail' if name == 'large' else 'picks'}"):
        sources("--local_data", str(tmp_path))
    for part in yaml.safe_load((ROOT / "model_cards" / f"{name}.yaml").read_bytes())["local"]["train_mix"]:
        (tmp_path / part["dataset_name"]).mkdir(exist_ok=True)
    assert sources("--local_data", str(tmp_path)) == {(str(folder), None) for folder in tmp_path.iterdir()}


def test_a_recipe_can_repeat_an_entry_by_an_alias(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data" / "mine").mkdir(parents=True)
    (tmp_path / "recipe.yaml").write_text("output_dir: out\nlocal:\n  train_mix: [&own {dataset_name: mine}, *own]\n")
    mix = read_settings(["recipe.yaml", "--local_data", "data"]).run.train_mix
    assert [part["dataset_name"] for part in mix] == ["data/mine"] * 2


@pytest.mark.parametrize("flags", [[], ["--local_data", "."]], ids=["hub", "local"])
def test_the_second_phase_learns_from_the_rows_after_the_first_s(tmp_path, monkeypatch, flags):
    (tmp_path / "cnn_dailymail").mkdir()
    monkeypatch.chdir(tmp_path)
    (first,), (second,) = (
        read_settings([str(ROOT / "model_cards" / name), *flags]).run.train_mix
        for name in ("minilm.yaml", "minilm_second_phase.yaml")
    )
    assert second == first | {"skip": first.get("skip", 0) + first["rows"], "rows": second["rows"]}


def test_a_mix_and_a_head_only_checkpoint(train, encoder, pairs, tmp_path):
    other = pd.DataFrame({"article": ["W1. W2."] * 4, "highlights": "W1.", "source": list("abaa")})
    (tmp_path / "other").mkdir()
    other.to_parquet(tmp_path / "other" / "train.parquet")
    mix = [{"dataset_name": pairs, "rows": 5}, {"dataset_name": str(tmp_path / "other"), "where": {"source": "a"}}]
    (tmp_path / "r.yaml").write_text(
        yaml.dump({"encoder": encoder, "train_mix": mix, "freeze_encoder": True, "head_only": True})
    )
    model, _ = train(tmp_path / "r.yaml")
    assert model.trained_parts() == {"sentence"}
    card = (tmp_path / "out" / "README.md").read_text()
    assert "pairs.jsonl, other. Training used 8 rows" in card
    assert "trust_remote_code" not in card, "a head-only folder holds no code"
    assert (tmp_path / "out" / "model.safetensors").stat().st_size < 5000


def test_a_mix_can_pass_over_the_rows_of_an_earlier_run(ordersum, train, encoder, tmp_path):
    rows = {"article": "W1. W2.", "highlights": ["", "", "", "W1.", "W1.", ""], "source": list("aabaaa")}
    (tmp_path / "data").mkdir()
    pd.DataFrame(rows).to_parquet(tmp_path / "data" / "train.parquet")

    def recipe(**keys):
        mix = [{"dataset_name": str(tmp_path / "data"), "where": {"source": "a"}, **keys}]
        (tmp_path / "r.yaml").write_text(yaml.dump({"encoder": encoder, "train_mix": mix}))
        return tmp_path / "r.yaml"

    train(recipe(skip=2, rows=2))
    assert "Training used 2 rows" in (tmp_path / "out" / "README.md").read_text(), "any other two hold an empty one"
    for keys, message in [
        ({"skip": 5}, "leaves no rows"),
        ({"where": {"source": "c"}}, "leaves no rows"),
        ({"skip": -1}, "skip must be a number of rows"),
        ({"rows": "2000:4000"}, "rows must be a number of rows"),
    ]:
        assert message in ordersum("train", recipe(**keys), "--output_dir", tmp_path / "new").err


def test_a_head_moves_to_another_encoder(ordersum, train, tiny, tiny_folder, pairs, tmp_path):
    flags = ["--encoder", save_encoder(tmp_path / "wide", hidden_size=48), "--head_from", tiny_folder]
    flags += ["--train_file", pairs, "--learning_rate", 0]
    head = train(*flags, *(f"--{name}={value}" for name, value in SMALL_BUDGET.items()))[0].head.state_dict()
    changed = {name for name, tensor in tiny.model.head.state_dict().items() if not tensor.equal(head[name])}
    from_nothing = {"context.projection.weight", "words.in_context.to_terms.weight"}
    assert not any(head[name].any() for name in from_nothing)
    assert changed - from_nothing == {
        "settings",
        "context.norm.weight",
        "context.norm.bias",
        "words.in_context.projection.weight",
    }
    assert "has sentence_layers=1" in ordersum("train", *flags, "--output_dir", tmp_path / "new").err
    assert "needs --encoder" in ordersum("train", *flags[2:], "--output_dir", tmp_path / "new").err


def test_the_fine_tuning_recipe_trains_the_head_alone(train, tiny, tiny_folder, pairs):
    data = ["--train_file", pairs, "--validation_file", pairs]
    model, done = train(ROOT / "examples" / "fine_tune.yaml", "--model", tiny_folder, "--freeze_encoder", *data)
    assert model.config.summary_sizes == [3]
    assert largest_difference(model.encoder.state_dict(), tiny.model.encoder.state_dict()) == 0
    assert not model.head.classifier.weight.equal(tiny.model.head.classifier.weight)
    assert done.out.startswith("rouge1")


def test_lora_from_a_checkpoint_with_sizes_from_the_data(train, tiny_folder, pairs, tmp_path):
    model, _ = train("--model", tiny_folder, "--train_file", pairs, "--lora", "--preset", "auto")
    assert (tmp_path / "out" / "adapter_model.safetensors").exists()
    assert model.config.summary_sizes == [3]
    assert (
        largest_difference(model.encoder.state_dict(), AutoModel.from_pretrained(tiny_folder).encoder.state_dict()) > 0
    )


@pytest.mark.parametrize(
    ("recipe", "rows", "message"),
    [
        ("learning_rat: 1", '{"text": "a", "summary": "a"}', "Did you mean 'learning_rate'"),
        ("lora: 'false'", '{"text": "a", "summary": "a"}', "true or false"),
        ("- a list", '{"text": "a", "summary": "a"}', "name: value"),
        ("eval_strategy: epoch", '{"text": "a", "summary": "a"}', "--validation_file"),
        ("preset: news", '{"text": "a", "summary": "a"}', "Unknown preset 'news'"),
        ("seed: 1", '{"text": "a", "gist": "a"}', "['text', 'gist']"),
        ("seed: 1", '{"text": "a", "summary": "a"}\n{"text"', "row 2"),
        ("seed: 1", '{"text": "a", "summary": ""}', "No row can be learned from"),
        ("seed: 1", "", "has no rows"),
    ],
)
def test_errors_name_their_cause(ordersum, encoder, tmp_path, recipe, rows, message):
    (tmp_path / "r.yaml").write_text(recipe)
    (tmp_path / "a.jsonl").write_text(rows)
    done = ordersum(
        "train",
        tmp_path / "r.yaml",
        "--encoder",
        encoder,
        "--train_file",
        tmp_path / "a.jsonl",
        "--output_dir",
        tmp_path / "out",
    )
    assert done.status == 2
    assert message in done.err


@pytest.fixture(scope="module")
def tiny_bart(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("bart"), "bart", max_position_embeddings=1024)


@needs_data
@pytest.mark.filterwarnings("ignore:No sentence ends")
@pytest.mark.parametrize(
    ("recipe", "reranker"),
    [
        *((name, "ordersum") for name in ("cnn_dailymail", "xsum", "wikihow", "pubmed")),
        ("xsum", "colo"),
        ("xsum", "none"),
    ],
)
@pytest.mark.slow
def test_the_paper_s_recipes(train, tiny_bart, recipe, reranker):
    smaller = [
        "--max_train_samples",
        16,
        "--max_eval_samples",
        4,
        "--first_phase_steps",
        1,
        "--eval_steps",
        1,
        "--save_steps",
        1,
    ]
    data = ["--encoder", tiny_bart, "--dataset_name", DATA / recipe, "--gradient_accumulation_steps", 2]
    data += ["--num_proc", 1, "--dataloader_num_workers", 0]
    model, done = train(ROOT / "model_cards" / f"{recipe}.yaml", *data, *smaller, "--reranker", reranker)
    assert ("ranking" in model.trained_parts()) == (reranker != "none")
    assert float(done.out.split()[1]) > 0


def test_evaluate_prints_the_lead_and_other_orders_beside_the_model(ordersum, tiny, tiny_folder, tmp_path):
    data = write_jsonl(tmp_path / "a.jsonl", [ROWS[0], {"text": "W1.", "summary": ""}, *ROWS[1:]])
    flags = ["evaluate", "--model", tiny_folder, "--dataset_name", data, "--rows", "1:7"]
    done, rows = ordersum(*flags, "--oracle", "--json"), ROWS[1:6]
    sentences = [result["sentences"] for result in tiny([row["text"] for row in rows])]

    def by(key):
        return [[sentence["text"] for sentence in sorted(summary, key=key)] for summary in sentences]

    expected = {
        "LEAD-3": [split_sentences(row["text"])[:3] for row in rows],
        "Model": by(lambda _: 0),
        "Its sentences in document order": by(lambda sentence: sentence["index"]),
        "Its sentences in score order": by(lambda sentence: -sentence["score"]),
        "Ordered ORACLE": [[row["summary"]] for row in rows],
    }
    scorer, systems = RougeScorer(["rougeL"], use_stemmer=True), json.loads(done.out)["systems"]
    for name, summaries in expected.items():
        scores = [
            scorer.score(row["summary"], " ".join(s))["rougeL"].fmeasure for row, s in zip(rows, summaries, strict=True)
        ]
        assert systems[name]["rougeL"] == pytest.approx(100 * np.mean(scores))
    assert "1 rows have an empty reference" in done.err
    assert [line.split(" | ")[0][2:] for line in ordersum(*flags).out.splitlines()[2:6]] == list(expected)[:4]


def test_evaluate_can_keep_the_encoder_s_vectors(ordersum, tiny_folder, pairs, tmp_path, monkeypatch):
    flags = ["evaluate", "--model", tiny_folder, "--dataset_name", pairs]
    plain, first = ordersum(*flags), ordersum(*flags, "--cache_vectors", tmp_path / "kept")
    monkeypatch.delattr("transformers.models.bert.modeling_bert.BertModel.forward")
    assert plain.out == first.out == ordersum(*flags, "--cache_vectors", tmp_path / "kept").out
    assert len(list((tmp_path / "kept").glob("*/*"))) == len(ROWS)


def test_train_orderer(ordersum, tmp_path):
    data = write_jsonl(tmp_path / "clusters.jsonl", [newest_first(seed)[0] for seed in range(20)])
    assert ordersum("train-orderer", data, "-o", tmp_path / "own.safetensors").status == 0
    cluster, leads = newest_first(99)
    assert order_sentences(leads, cluster["documents"], orderer=tmp_path / "own.safetensors") == [3, 2, 1, 0]
