"""Bilingual dictionaries from two monolingual corpora and a small seed dictionary."""

__version__ = "0.1.0"
