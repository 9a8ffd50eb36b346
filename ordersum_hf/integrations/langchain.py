"""`OrderSumCompressor`, for LangChain."""

from collections.abc import Sequence
from typing import Any

try:
    from langchain_core.documents import BaseDocumentCompressor, Document
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('This needs LangChain: pip install "ordersum-hf[langchain]"', name=error.name) from error

from .compressing import Compressing

__all__ = ["OrderSumCompressor"]


class OrderSumCompressor(Compressing, BaseDocumentCompressor):
    """Cuts retrieved documents down to the sentences that answer. `docs/questions.md` has the settings."""

    def compress_documents(
        self, documents: Sequence[Document], query: str | None = None, callbacks: Any = None
    ) -> Sequence[Document]:
        """Copies of those that keep a sentence, in their order."""
        documents = list(documents)
        kept = self._keep([document.page_content for document in documents], query)
        return [
            documents[number].model_copy(
                update={"page_content": own.text, "metadata": documents[number].metadata | own.metadata}
            )
            for number, own in kept.items()
        ]
