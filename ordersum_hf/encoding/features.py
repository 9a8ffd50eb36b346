"""Word statistics of each sentence within its document, which a frozen encoder does not supply."""

import numpy as np

from .running_words import RunningWords

_STATISTICS = 10
NUM_FEATURES = 2 * _STATISTICS
_LEAD = 3


def sentence_features(text: RunningWords) -> np.ndarray:
    """(sentences, NUM_FEATURES): each statistic as it is, then standardized within the document.

    All are shares or cosines, so they keep their range in a document of any length.
    """
    distinct, numbers, lengths, _ = text
    count, width = len(lengths), len(distinct)
    if not count:
        return np.zeros((0, NUM_FEATURES), dtype=np.float32)
    running = np.arange(count).repeat(lengths)
    # Word length stands in for a stop list, which would tie the model to one language.
    is_content = np.array([len(word) > 3 or not word.isascii() for word in distinct], dtype=bool)[numbers]
    is_number = np.fromiter(map(str.isdigit, distinct), bool, width)[numbers]
    word, sentence, is_new = _occurrences(numbers[is_content], running[is_content], count)
    in_sentences = np.bincount(word, minlength=width)
    holders, in_lead = in_sentences[word], np.bincount(word[sentence < _LEAD], minlength=width)[word]
    centroid_norm = np.sqrt(np.square(holders[is_new] - 1.0).sum()) or 1.0
    size = np.maximum(np.bincount(sentence, minlength=count), 1)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(sentence, values, count) / size

    bigrams = numbers[:-1] * width + numbers[1:]
    if width**3 * count >= 2**63:  # Numbered afresh, they leave room for a third word and a sentence.
        bigrams = np.unique(bigrams, return_inverse=True)[1]
    trigrams = bigrams[:-1] * width + numbers[2:]
    raw = np.array(
        [
            np.log1p(np.minimum(lengths, 100)) / 4,
            np.bincount(running, is_number, count) / np.maximum(lengths, 1),
            mean(holders - 1) * np.sqrt(size) / centroid_norm,
            mean(np.log(holders)) / np.log1p(count),
            mean(holders > 1),
            mean(is_new),
            mean(is_new & (holders > 1)),
            mean(in_lead > (sentence < _LEAD)),
            _repeated_shares(bigrams, running[:-1], running[1:], count),
            _repeated_shares(trigrams, running[:-2], running[2:], count),
        ]
    )
    centred = raw - raw.mean(1, keepdims=True)
    standard = centred / (np.sqrt(np.square(centred).mean(1, keepdims=True)) + 1e-3)
    return np.concatenate([raw, standard.clip(-4, 4)]).T.astype(np.float32, order="C")


def _occurrences(items: np.ndarray, sentences: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs of an item and a sentence that has it, in order, and whether each is its item's first."""
    pairs = np.sort(items * count + sentences)
    item, sentence = np.divmod(pairs[_starts_a_run(pairs)], count)
    return item, sentence, _starts_a_run(item)


def _starts_a_run(values: np.ndarray) -> np.ndarray:
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _repeated_shares(grams: np.ndarray, starts: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    """For each sentence, the share of its n-grams that another has too. `starts` and `ends` are their sentences."""
    is_inside = starts == ends
    _, sentence, is_first = _occurrences(grams[is_inside], starts[is_inside], count)
    is_repeated = ~is_first
    is_repeated[:-1] |= ~is_first[1:]
    return np.bincount(sentence, is_repeated, count) / np.maximum(np.bincount(sentence, minlength=count), 1)
