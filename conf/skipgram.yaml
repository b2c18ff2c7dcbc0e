# Keys that `gri train` and `gri embed` share.
dim: 300  # dimensions
window: 5  # words to each side
negatives: 10  # for each pair
sample: 0.001  # subsampling of frequent words; 0 keeps all
min_count: 10  # rarer words are dropped
epochs: 5  # passes over each text
subwords: null  # the sizes of character n-grams, as in [4,6]; a run gives them to the source alone
tokenizer: words  # or `paper`: Moses and Indic NLP
text_field: null  # the field that holds the text, in JSON Lines
