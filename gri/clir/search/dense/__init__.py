"""A pretrained multilingual retriever, and its fusion with BM25."""
