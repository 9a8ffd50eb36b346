"""Everything above the encoder: a module for each head, with its loss."""
