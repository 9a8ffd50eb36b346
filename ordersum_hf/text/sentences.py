"""Text to sentence spans: `sentencex`, mended for quotations, layout and missing punctuation."""

import itertools
import warnings
from collections.abc import Iterator

import regex
import sentencex

from .languages import splitter_language
from .layout import ENDS_SENTENCE, Span, lines, passages
from .words import BUDGET_WORD, count_words, without_surrogates

MAX_CHARACTERS = 10_000_000
SPLIT_MODES = ("sentences", "lines")

# sentencex never splits inside what it takes for a quotation, so it reads a copy with these marks blanked.
# It also misses an abbreviation after a hyphen ("then-Sen. Obama"), and takes line breaks for paragraphs.
_BLANKED = regex.compile(
    r"(?V1)[\"`«»‹›“”„‟‘‚「」『』]|(?<!\w)['’]|['’](?!\w)|[\s--[ ]]|(?<=\w)-(?=\p{Lu}\p{Ll}{1,3}\.)"
)
_NEVER_CLOSING = "`„‚「『"
_URL = regex.compile(r"(?:https?://|www\.)\S*[\w/]")
# Tokenized, lower-case corpora end sentences with a free-standing mark before a small letter.
_TOKENIZED_END = regex.compile(r"(?<=[\w%)] )[.!?] +(?=[\p{Ll}\d(])")
_CONTINUES = regex.compile(r"[!?] +$")
_ONLY_A_NUMBER = regex.compile(r"[\s#*]*\(?\d{1,3}(?:\.\d{1,3})*[.)]\s*")
_HAS_WORD = regex.compile(r"[\p{L}\p{N}]")
# sentencex takes quadratic time in the length of unspaced text.
_CHUNK = 2_000
_RUN_ON_WORDS = 100
_LONGEST_SENTENCE_WORDS = 1_000
_PIECE_WORDS = 30


def check_size(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise ValueError(
            f"The input has {characters:,} characters and the limit is {MAX_CHARACTERS:,}. Summarize it in parts."
        )


def sentence_spans(text: str, language: str = "en", split: str = "sentences") -> list[Span]:
    """The `(start, end)` of each sentence. Every character but white space lies in exactly one span.

    >>> sentence_spans('He left. "We knew. Nobody listened," she said.')
    [(0, 8), (9, 18), (19, 46)]
    """
    check_size(len(text))
    if split not in SPLIT_MODES:
        raise ValueError(f"split={split!r} is not one of {SPLIT_MODES}.")
    language = splitter_language(language)
    if split == "lines":
        return _trimmed(text, lines(text))
    spans: list[Span] = []
    for start, end in passages(text):
        cuts = [0, *_cuts(without_surrogates(text[start:end]), language), end - start]
        spans += [(start + a, start + b) for a, b in itertools.pairwise(cuts)]
    return _without_run_ons(text, _trimmed(text, spans))


def split_sentences(text: str, language: str = "en", split: str = "sentences") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language, split)]


def _cuts(passage: str, language: str) -> list[int]:
    """Where the second and later sentences of a passage start."""
    plain = _URL.sub(lambda url: "x" * len(url.group()), _BLANKED.sub(" ", passage))
    found = {*_sentencex_cuts(plain, language), *(end.end() for end in _TOKENIZED_END.finditer(plain))}
    proposed = sorted(cut for cut in found if cut < len(plain))
    cuts: list[int] = []
    previous = 0
    has_word = False
    for last, cut, following in zip([0, *proposed], proposed, [*proposed[1:], len(plain)], strict=False):
        has_word = has_word or bool(_HAS_WORD.search(plain, last, cut))
        # '"Why?" he asked.' is one sentence.
        is_attribution = (
            plain[cut].islower() and _CONTINUES.search(plain, last, cut) and passage[last:cut] != plain[last:cut]
        ) and not _TOKENIZED_END.search(plain, last, cut + 1)
        if (
            has_word
            and _HAS_WORD.search(plain, cut, following)
            and not is_attribution
            and not _ONLY_A_NUMBER.fullmatch(plain, previous, cut)
        ):
            previous, has_word = _before_opening_quotes(passage, plain, cut), False
            cuts.append(previous)
    return cuts


def _sentencex_cuts(plain: str, language: str) -> Iterator[int]:
    start, size = 0, _CHUNK
    while True:
        ends = [
            start + b["end_index"] for b in sentencex.get_sentence_boundaries(language, plain[start : start + size])
        ]
        if start + size >= len(plain):
            yield from ends[:-1]
            return
        # The chunk's edge may have made the last two boundaries wrong, so read on from before them.
        yield from ends[:-2]
        start, size = (ends[-3], _CHUNK) if len(ends) > 2 else (start, size * 2)


def _before_opening_quotes(passage: str, plain: str, cut: int) -> int:
    """Place a cut, in the run of blanked characters around it, so that each quote mark stays with its own words."""
    left = right = cut
    while plain[left - 1] == " ":
        left -= 1
    while plain[right] == " ":
        right += 1
    gap = passage[left:right]
    spaces = [at for at, character in enumerate(gap) if character.isspace()]
    if not spaces:
        return left + next((at for at, mark in enumerate(gap) if mark in "“‘「『"), len(gap))
    free_opening = next((at for at in spaces if gap[at + 1 : at + 2] in tuple(_NEVER_CLOSING + "“‘«")), None)
    return left + (spaces[-1] if free_opening is None else free_opening)


def _trimmed(text: str, spans: list[Span]) -> list[Span]:
    trimmed = []
    for start, end in spans:
        piece = text[start:end]
        if length := len(piece.strip()):
            start += len(piece) - len(piece.lstrip())
            trimmed.append((start, start + length))
    return trimmed


def _without_run_ons(text: str, spans: list[Span]) -> list[Span]:
    """Cut transcripts and other unpunctuated text at line ends, or else every few words."""
    result: list[Span] = []
    for start, end in spans:
        piece = text[start:end]
        length = count_words(piece) if len(piece) > _RUN_ON_WORDS else 0
        is_sentence = len(spans) > 1 and length <= _LONGEST_SENTENCE_WORDS and ENDS_SENTENCE.match(piece)
        if length <= _RUN_ON_WORDS or is_sentence:
            result.append((start, end))
            continue
        warnings.warn(
            f"No sentence ends were found in a stretch of over {_RUN_ON_WORDS} words, so it was cut at line ends or "
            f'every {_PIECE_WORDS} words or so. To choose the cuts, pass {{"sentences": [...]}} or split="lines".',
            stacklevel=2,
        )
        for line_start, line_end in lines(piece):
            starts = [word.start() for word in BUDGET_WORD.finditer(piece, line_start, line_end)]
            count = max(1, round(len(starts) / _PIECE_WORDS))
            cuts = [line_start, *(starts[i * len(starts) // count] for i in range(1, count)), line_end]
            result += _trimmed(text, [(start + a, start + b) for a, b in itertools.pairwise(cuts)])
    return result
