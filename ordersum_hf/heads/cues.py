"""Tells the sentence layers each sentence's phrases, marks, heading and neighbours. `encoding.cues` finds them."""

import torch
from torch import nn
from torch.nn import functional

from ..encoding.cues import NUM_CUES, NUM_PHRASES
from .optional import Inputs, needed
from .shapes import PHRASE_BUCKETS, PHRASE_WIDTH
from .targets import at
from .words import WordEmbeddings

# Most phrases stand in one document only, and without this a model learns its documents by heart.
_PHRASE_DROPOUT = 0.5
# Adam would move a phrase as far on one occurrence as on a hundred. Scaled by this, a rare phrase's gradient falls
# below Adam's epsilon, so it moves in proportion to the evidence.
_GRADIENT_SCALE = 5e-4


class Cues(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.embeddings = WordEmbeddings(PHRASE_BUCKETS, PHRASE_WIDTH)
        self.dropout = nn.Dropout(_PHRASE_DROPOUT if dropout else 0)
        self.projection = nn.Linear(NUM_CUES + (NUM_PHRASES + 1) * PHRASE_WIDTH, width)
        self.neighbours = nn.Linear(2 * width, width)

    def beside(self, sentences: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """What the sentences on either side add to each. Attention learns that only slowly from positions."""
        normed = functional.pad(functional.layer_norm(sentences, sentences.shape[-1:]) * mask[..., None], (0, 0, 1, 1))
        return self.neighbours(torch.cat([normed[:, :-2], normed[:, 2:]], dim=-1).to(self.neighbours.weight.dtype))

    def forward(self, inputs: Inputs) -> torch.Tensor:
        """(documents, sentences, width)."""
        features, ids, counts = (needed(inputs, name) for name in ("cue_features", "phrase_ids", "word_counts"))
        ids = ids[inputs["word_ids"] > 0]
        embedded = (self.embeddings(ids % PHRASE_BUCKETS).float() * self.dropout((ids > 0).float())[..., None]).flatten(
            1
        )
        sums = embedded.new_zeros(counts.numel(), embedded.shape[1])
        sums = sums.index_add(0, torch.repeat_interleave(counts.flatten()), embedded).unflatten(0, counts.shape)
        phrases = (sums.detach() + _GRADIENT_SCALE * (sums - sums.detach())) / (counts[..., None] + 2).sqrt()
        heading = at(functional.pad(phrases[..., :PHRASE_WIDTH], (0, 0, 1, 0)), inputs["heading_ids"])
        return self.projection(torch.cat([features, phrases, heading], dim=-1).to(self.projection.weight.dtype))
