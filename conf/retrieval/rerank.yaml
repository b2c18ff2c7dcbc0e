# A reranker over vectors, spelling and known pairs. Its score is the chance of being right.
_target_: gri.induction.reranking.Reranking
withheld_words: 1000  # seed words kept from training, to fit the reranker on
withheld_share: 0.2  # but no more than this share of them
rounds: 1  # times that sure translations join the seeds
words: 30000  # the most frequent source words may join
confidence: 0.5  # the least chance of a pair that joins
clues: [vectors, frequency, spelling, precedents, endings]  # what the reranker reads
encoder: null  # a pretrained model as one more clue, such as google-bert/bert-base-multilingual-cased
encoder_layers: 6  # only its first layers are used
encoder_epochs: 2  # over the seeds
encoder_words: 30000  # it scores this many of the most frequent target words
seed: ${seed}
