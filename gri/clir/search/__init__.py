"""BM25 search, with queries translated through a lexicon."""
