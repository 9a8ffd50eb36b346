"""The lead and LexRank, filling a budget of words with whole sentences."""

from collections.abc import Iterable

from ordersum_hf.text.words import count_words
from trainer_plugins.evaluation.baselines import by_lexrank

_MISSES = 10


def best_that_fit(sentences: list[str], ranked: Iterable[int], words: int, misses: int = _MISSES) -> list[int]:
    """In source order. If nothing fits, the best sentence, as the pipeline gives."""
    ranked, chosen = list(ranked), []
    for index in ranked:
        if (length := count_words(sentences[index])) <= words:
            chosen.append(index)
            words -= length
        elif not (misses := misses - 1):
            break
    return sorted(chosen or ranked[:1])


def lead(sentences: list[str], words: int) -> list[str]:
    return [sentences[index] for index in best_that_fit(sentences, range(len(sentences)), words, 1)]


def lexrank(sentences: list[str], words: int) -> list[str]:
    return [sentences[index] for index in best_that_fit(sentences, by_lexrank(sentences), words)]
