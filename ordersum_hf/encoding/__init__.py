"""Sentences to tokens, windows and features, as arrays."""
