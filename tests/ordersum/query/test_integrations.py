"""Inside each library's own retrieval calls. The default checkpoint stands in for `query`, which is a download."""

import asyncio
import json
from pathlib import Path

import pytest
import torch
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_classic.retrievers.document_compressors import DocumentCompressorPipeline
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.schema import ImageNode, NodeWithScore, TextNode

from ordersum_hf import checkpoint
from ordersum_hf.integrations.langchain import OrderSumCompressor
from ordersum_hf.integrations.llama_index import OrderSumPostprocessor
from tests.helpers import run_python
from tests.ordersum.query.texts import ANSWER, BAKERY, BRIDGE, CHOIR, REOPEN

TEXTS = {"bakery": BAKERY, "bridge": BRIDGE, "choir": CHOIR}
OFFSETS = [[BRIDGE.index(ANSWER), BRIDGE.index(ANSWER) + len(ANSWER)]]


def documents():
    return [Document(text, id=name, metadata={"source": name}) for name, text in TEXTS.items()]


def nodes():
    return [TextNode(text=text, id_=name, metadata={"source": name}) for name, text in TEXTS.items()]


def test_a_langchain_retriever():
    store = InMemoryVectorStore.from_documents(documents(), DeterministicFakeEmbedding(size=8))
    compressor = DocumentCompressorPipeline(transformers=[OrderSumCompressor(model="tiny", max_words=8)])
    retriever = ContextualCompressionRetriever(base_compressor=compressor, base_retriever=store.as_retriever())
    (kept,) = retriever.invoke(REOPEN)
    assert (kept.page_content, kept.id, kept.metadata["source"]) == (ANSWER, "bridge", "bridge")
    assert kept.metadata["ordersum_offsets"] == OFFSETS
    assert asyncio.run(retriever.abatch([REOPEN] * 4)) == [[kept]] * 4
    assert store.get_by_ids(list(TEXTS)) == documents()


def test_a_llama_index_query_engine(default):
    index = VectorStoreIndex(nodes(), embed_model=MockEmbedding(embed_dim=8), transformations=[lambda own: own])
    keep = OrderSumPostprocessor(model=default, max_words=8)
    engine = index.as_query_engine(llm=MockLLM(), similarity_top_k=3, node_postprocessors=[keep])
    response = engine.query(REOPEN)
    (kept,) = response.source_nodes
    assert (kept.text, kept.node_id, kept.metadata["source"], kept.score) == (
        ANSWER,
        "bridge",
        "bridge",
        pytest.approx(1),
    )
    assert kept.metadata["ordersum_offsets"] == OFFSETS
    # This mock answers with its prompt.
    assert ANSWER in str(response)
    assert "ordersum" not in str(response)
    assert asyncio.run(engine.aquery(REOPEN)).source_nodes == [kept]


def test_both_summarize_without_a_query_and_leave_their_input_alone():
    given, found = documents(), [NodeWithScore(node=node) for node in nodes()]
    budget = {"max_tokens": 30, "budget_tokenizer": str.split}
    kept = OrderSumCompressor(**budget).compress_documents(given, "")
    assert 25 < sum(len(own.page_content.split()) for own in kept) <= 30
    for own in kept:
        assert own.page_content == " ".join(TEXTS[own.id][slice(*span)] for span in own.metadata["ordersum_offsets"])
    same = OrderSumPostprocessor(**budget).postprocess_nodes(found)
    assert [(own.text, own.metadata) for own in same] == [(own.page_content, own.metadata) for own in kept]
    assert (given, [own.node for own in found]) == (documents(), nodes())


def test_nothing_relevant_leaves_nothing_but_pictures():
    assert OrderSumCompressor(model="tiny", min_score=0.3).compress_documents(documents(), "Who was Plato?") == []
    assert OrderSumCompressor().compress_documents([], REOPEN) == []
    found = [NodeWithScore(node=node) for node in (*nodes(), ImageNode(image="AAAA"))]
    keep = OrderSumPostprocessor(model="tiny", min_score=0.3)
    assert keep.postprocess_nodes(found, query_str="Who was Plato?") == found[-1:]


@pytest.mark.parametrize("kind", [OrderSumCompressor, OrderSumPostprocessor])
def test_bad_settings_are_refused_at_once(kind):
    with pytest.raises(ValueError, match="Give only one"):
        kind(max_words=10, max_tokens=10)
    with pytest.raises(ValueError, match="max_token"):
        kind(max_token=10)


@pytest.mark.slow
def test_the_package_needs_neither_library():
    hidden = "import sys; sys.modules.update(langchain_core=None, llama_index=None); import ordersum_hf; print('ready')"
    done = run_python("-c", f"{hidden}; import ordersum_hf.integrations.langchain", check=False)
    assert done.stdout == "ready\n"
    assert 'pip install "ordersum-hf[langchain]"' in done.stderr


@pytest.mark.parametrize("model", ["tiny", Path(checkpoint("tiny"))], ids=["name", "path"])
def test_a_postprocessor_comes_back_from_its_settings(model):
    first, kind = OrderSumPostprocessor(model=model, max_words=8, device=torch.device("cpu")), OrderSumPostprocessor
    given = [NodeWithScore(node=node) for node in nodes()]
    assert [found.text for found in first.postprocess_nodes(given, query_str=REOPEN)] == [ANSWER]
    stored = json.loads(json.dumps(first.to_dict()))
    for again in (kind.from_dict(stored), kind.from_json(first.to_json()), kind.model_validate(stored), kind(**stored)):
        assert [found.text for found in again.postprocess_nodes(given, query_str=REOPEN)] == [ANSWER]
        assert again.to_dict() == stored


def test_a_loaded_pipeline_is_not_passed_off_as_json(default):
    first = OrderSumPostprocessor(model=default)
    assert OrderSumPostprocessor.from_dict(first.to_dict()).model is default
    with pytest.raises(TypeError, match="give its folder"):
        first.to_json()


@pytest.mark.parametrize("kind", [OrderSumCompressor, OrderSumPostprocessor])
def test_no_gpu_is_taken_unasked(kind, tiny_folder, monkeypatch):
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda **_: torch.device("meta"))
    assert kind(model=tiny_folder)._summarizer("Why?").scorer.model.device.type == "cpu"


@pytest.mark.filterwarnings("ignore:The query is over")
@pytest.mark.parametrize("model", ["tiny", pytest.param("query", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "frame",
    [
        "{context} {question}",
        "{question} {context}",
        "{context}\n\n{question}\n\n{context} Thanks!",
        "Hello. {context} Tell me when the bridge will reopen.",
        "{context} I take the bridge to work. When will it reopen?",
    ],
)
def test_a_question_with_pages_of_context_is_answered(model, frame):
    query = frame.format(context=f"{BAKERY} {CHOIR} " * 12, question=REOPEN)
    (kept,) = OrderSumCompressor(model=model, num_sentences=1).compress_documents(documents(), query)
    assert kept.page_content == ANSWER
