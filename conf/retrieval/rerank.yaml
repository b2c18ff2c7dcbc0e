# A ranker over meaning, forms, spelling and known pairs. Its score is the probability of being right.
_target_: gri.induction.reranking.Reranking
least_anchors: 3000  # with fewer seed words in the text, training sees none, and all adapt the ranker
folds: 4  # in which those are guessed, each by a model that has the others
withheld_words: 1000  # of more seed words, these are kept from training for the ranker
withheld_share: 0.2  # but no more than this share of them
withheld_lateness: 2  # a word's weight in that draw is its place in the file to this power
rounds: 1  # times that sure translations join the seeds
words: 20000  # the most frequent source words may join
confidence: 0.3  # the least probability of a pair that joins
seed: ${seed}

# Leave a part out with retrieval.features.endings=null; add yours with +retrieval.features.NAME._target_=CLASS.
shortlist: 60  # the most candidates from the target's vocabulary; earlier sources go first
candidates:
  copies: {_target_: gri.induction.candidates.Copies}
  aligned: {_target_: gri.induction.candidates.AlignedWords}
  everyday: {_target_: gri.induction.candidates.EverydayMeanings}
  meanings: {_target_: gri.induction.candidates.SimilarMeanings}
  encoder: {_target_: gri.induction.candidates.EncoderNeighbors}
  translated_forms: {_target_: gri.induction.candidates.TranslatedForms}
  spelling: {_target_: gri.induction.candidates.SimilarSpellings}
  forms: {_target_: gri.induction.candidates.OtherForms}
features:
  similarity: {_target_: gri.induction.features.SimilarityFeatures}
  vectors: {_target_: gri.induction.features.VectorFeatures}
  frequency: {_target_: gri.induction.features.FrequencyFeatures}
  everyday: {_target_: gri.induction.features.EverydayFeatures}
  links: {_target_: gri.induction.features.LinkFeatures}
  neighbors: {_target_: gri.induction.features.NeighborFeatures}
  seeds: {_target_: gri.induction.features.SeedFeatures}
  spelling: {_target_: gri.induction.features.SpellingFeatures}
  names: {_target_: gri.induction.features.NameFeatures}
  endings: {_target_: gri.induction.features.EndingFeatures}
  syntax: {_target_: gri.induction.features.SyntaxFeatures}
  encoder: {_target_: gri.induction.features.EncoderFeatures}

encoder: null  # a pretrained model, as in experiment=best_pretrained
encoder_revision: null  # its branch or commit on the hub; the run records the commit
encoder_layers: 6  # only its first layers are used
encoder_epochs: 2  # over the seeds
encoder_words: 30000  # it scores this many of the most frequent target words
encoder_tuning: {}  # pooler: true takes a sentence encoder's own pooled output
