"""The sentence features against their definitions, written out with sets. Stored heads depend on these values."""

import random
from math import log, sqrt

import numpy as np

from ordersum_hf.encoding.features import sentence_features
from ordersum_hf.encoding.running_words import RunningWords


def literal(sentences):
    content = [{word for word in own if len(word) > 3 or not word.isascii()} for own in sentences]
    holders = {word: sum(word in other for other in content) for own in content for word in own}
    norm = sqrt(sum((count - 1) ** 2 for count in holders.values())) or 1

    def repeated(index, n):
        grams = [{tuple(own[at : at + n]) for at in range(len(own) - n + 1)} for own in sentences]
        return len(grams[index] & set().union(*grams[:index], *grams[index + 1 :])) / (len(grams[index]) or 1)

    for index, (words, own) in enumerate(zip(sentences, content, strict=True)):
        size, new = len(own) or 1, own.difference(*content[:index])
        lead = set().union(*(other for at, other in enumerate(content[:3]) if at != index))
        yield [
            *(log(1 + min(len(words), 100)) / 4, sum(map(str.isdigit, words)) / (len(words) or 1)),
            sum(holders[word] - 1 for word in own) / (norm * sqrt(size)),
            sum(log(holders[word]) for word in own) / (size * log(1 + len(sentences))),
            *(sum(holders[word] > 1 for word in own) / size, len(new) / size),
            *(sum(holders[word] > 1 for word in new) / size, len(own & lead) / size),
            *(repeated(index, 2), repeated(index, 3)),
        ]


def test_features_are_as_defined():
    rng, known = random.Random(0), ["a", "the", "pier", "ferry", "north", "12", "1901", "é", "北"]
    for _ in range(200):
        sentences = [rng.choices(known, k=rng.randrange(9)) for _ in range(rng.randint(1, 7))]
        raw = np.array(list(literal(sentences)))
        expected = np.hstack([raw, ((raw - raw.mean(0)) / (raw.std(0) + 1e-3)).clip(-4, 4)])
        np.testing.assert_allclose(
            sentence_features(RunningWords.of(list(map(" ".join, sentences)))), expected, atol=1e-5
        )
