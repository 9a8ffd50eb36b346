"""How well a set of sentences reads as a summary, by the reader head's factors. NumPy arrays and tensors both do.

A set's score is the sum of its sentences' own, of how well the first opens and the last closes, and of a link from each
to the next in the source. A link can tell that a reference dangles, or that a lead-in has lost its list.
"""

from typing import Any

_RANK = 4
OWN, OPENS, CLOSES, SHARE, _LEADS_ON, _FOLLOWS, _STAYS, _NEAR, _FROM, _TO = *range(9), 8 + _RANK
READER_WIDTH = _TO + _RANK


def link(earlier: Any, later: Any, gap: Any) -> Any:
    """From two sentences' factors (..., READER_WIDTH), and the difference of their places (...), from 1 up."""
    alike = (earlier[..., _FROM:_TO] * later[..., _TO:]).sum(-1) / _RANK
    adjacent = (gap == 1) * (earlier[..., _LEADS_ON] + later[..., _FOLLOWS])
    return alike + adjacent + (earlier[..., _STAYS] + later[..., _NEAR]) / gap**0.5
