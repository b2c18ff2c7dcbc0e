"""Tokenising, and the readers and writers that every stage shares. Nothing here needs torch."""
