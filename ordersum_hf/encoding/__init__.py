"""Sentences to tokens, windows and vectors."""
