"""Blocks, sentences, words and languages: splitting, and no judging."""
