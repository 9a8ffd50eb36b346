"""Sentences, words, languages and ROUGE. Nothing here uses torch."""
