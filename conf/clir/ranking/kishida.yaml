# @package _global_
# The paper's system: Okapi BM25 with its feedback, on one translation of each word.
idf: robertson
feedback: true
translation: best
