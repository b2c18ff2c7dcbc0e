"""Corpora, dictionaries and vectors: where they come from and how they are held."""
