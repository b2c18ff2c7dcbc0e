"""Phrases, which are composed from the translations of their words."""
