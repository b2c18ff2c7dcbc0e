# Keys that `gri train`, `gri map` and `gri embed` share.
out: null  # where the result goes; by default a place under runs/ that depends on the other keys
seed: 1  # with threads=1, a run repeats exactly
threads: null  # by default, every core
max_words: 200000  # the most frequent of each language are kept
encoding: null  # of the input files, if not UTF-8
