"""What makes BM25 fast on a large collection: MaxScore, and an index mapped into memory."""
