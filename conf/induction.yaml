# Keys that `gri train` and `gri map` share.
dictionary_encoding: null  # of the dictionaries, if not that of the other files
dictionary_columns: null  # source and target, by number, heading, marker or language, as in [2,1]
split: all  # of data.dictionary: `all` scores on a part and then learns it; `muse` is the paper's cut
thr: 0.5  # the least cosine of two translations, or two neighbours, that the graph joins
hold_target: false  # move only the source, so that several languages share one target space
lexicon_k: 10  # candidates for each word in lexicon.tsv
lexicon_words: null  # list only this many of the most frequent words there
write_vectors: true  # write the mapped vectors as source.vec and target.vec
