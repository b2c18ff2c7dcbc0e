# @package _global_
# Anserini's and Pyserini's defaults, which most published BM25 baselines use.
k1: 0.9
b: 0.4
idf: lucene
feedback: false
