"""What counts as a word, for ROUGE, trigram blocking, sentence features and word budgets."""

import re
from unicodedata import normalize

import regex

# Scripts written without spaces. Each character, with its combining marks, stands for a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_ASCII_LETTERS = b"".join(bytes([code]).lower() if bytes([code]).isalnum() else b" " for code in range(256))
_WORD = regex.compile(rf"(?V1)[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+")
BUDGET_WORD = regex.compile(rf"[{UNSPACED}][\p{{M}}\p{{P}}]*|[^\s{UNSPACED}]+")
_MAY_BE_UNSPACED = re.compile("[\u0e00-\u1fff\u2e80-\U0010ffff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNSPACED_EDGE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65]")


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. On ASCII text these are `rouge-score`'s.

    >>> words("Café 3.5, 北码头")
    ['café', '3', '5', '北', '码', '头']
    """
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS).decode().split()
    return _WORD.findall(normalize("NFC", text).lower())


def trigrams(sentence: str) -> set[tuple[str, str, str]]:
    tokens = words(sentence)
    return set(zip(tokens, tokens[1:], tokens[2:], strict=False))


def count_words(text: str) -> int:
    """The length that `max_words` limits: whatever stands between spaces, or a character of an unspaced script."""
    if text.isascii() or not _MAY_BE_UNSPACED.search(text):
        return len(text.split())
    return sum(len(BUDGET_WORD.findall(run)) for run in text.split())


def without_surrogates(text: str) -> str:
    """A copy of the same length that Rust libraries accept; they raise on a lone surrogate."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def squeeze(text: str) -> str:
    """The text on one line with single spaces."""
    return " ".join(text.split())


def canonical(text: str) -> str:
    """The form in which sentences are encoded and compared: wrapping and the spelling of accents do not count."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return normalize("NFC", without_surrogates(squeeze(text)))


def join_sentences(sentences: list[str]) -> str:
    """Join with spaces, except between Chinese or Japanese sentences.

    >>> join_sentences(["It rained.", "Then not."]), join_sentences(["下雨了。", "停了。"])
    ('It rained. Then not.', '下雨了。停了。')
    """
    parts: list[str] = []
    for sentence in sentences:
        if parts and not _UNSPACED_EDGE.match(parts[-1].rstrip("”’")[-1:]):
            parts.append(" ")
        parts.append(sentence)
    return "".join(parts)
