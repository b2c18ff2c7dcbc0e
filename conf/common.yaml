# Keys that `gri train` and `gri map` share.
out: null  # the run's folder; by default one under runs/ that depends on the other keys
seed: 1  # with threads=1, a run repeats exactly
thr: 0.5  # the least cosine of two translations that the graph joins
threads: null  # by default, every core
max_words: 200000  # the most frequent of each language are kept
encoding: null  # of the input files, if not UTF-8
dictionary_encoding: null  # of the dictionaries, if not that of the other files
lexicon_k: 10  # candidates for each word in lexicon.tsv
lexicon_words: null  # list only this many of the most frequent words there
