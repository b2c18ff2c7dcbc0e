# A reranker over meaning, morphology, spelling and known pairs. Its score is the probability of being right.
_target_: gri.induction.reranking.Reranking
withheld_words: 1000  # seed words kept from training, to fit the reranker on
withheld_share: 0.2  # but no more than this share of them
withheld_lateness: 2  # a word's weight in that draw is its place in the file to this power
rounds: 1  # times that sure translations join the seeds
words: 30000  # the most frequent source words may join
confidence: 0.3  # the least probability of a pair that joins
seed: ${seed}

# Each class has its tuned numbers as fields, as in +retrieval.features.vectors.leaders=5.
# Leave one out with retrieval.features.endings=null; add yours with +retrieval.features.NAME._target_=CLASS.
shortlist: 72  # the most candidates from the target's vocabulary; earlier sources go first
candidates:
  transliteration: {_target_: gri.induction.candidates.Transliteration}
  copy: {_target_: gri.induction.candidates.Copy}
  meanings: {_target_: gri.induction.candidates.NearestMeanings}
  encoder: {_target_: gri.induction.candidates.EncoderNeighbors}
  translated_forms: {_target_: gri.induction.candidates.TranslatedForms}
  spelling: {_target_: gri.induction.candidates.SimilarSpellings}
  vectors: {_target_: gri.induction.candidates.NearestVectors}
  precedents: {_target_: gri.induction.candidates.PrecedentTranslations}
  forms: {_target_: gri.induction.candidates.OtherForms}
features:
  word: {_target_: gri.induction.features.WordFeatures}
  vectors: {_target_: gri.induction.features.VectorFeatures}
  meanings: {_target_: gri.induction.features.MeaningFeatures}
  morphology: {_target_: gri.induction.features.MorphologyFeatures}
  names: {_target_: gri.induction.features.NameFeatures}
  frequency: {_target_: gri.induction.features.FrequencyFeatures}
  spelling: {_target_: gri.induction.features.SpellingFeatures}
  precedents: {_target_: gri.induction.features.PrecedentFeatures}
  endings: {_target_: gri.induction.features.EndingFeatures}
  encoder: {_target_: gri.induction.features.EncoderFeatures}
clues: [vectors, frequency, spelling, precedents, endings]  # the kinds of features that are read
meaning: {}  # numbers of morphology and of the search by meaning, as in +retrieval.meaning.targets=50000; null turns both off
transliteration: {signs: true}  # also learn scripts whose signs are syllables or words

encoder: null  # a pretrained model, as in experiment=best_pretrained
encoder_revision: null  # its branch or commit on the hub; the run records the commit
encoder_layers: 6  # only its first layers are used
encoder_epochs: 2  # over the seeds
encoder_words: 30000  # it scores this many of the most frequent target words
encoder_tuning: {}  # pooler: true takes a sentence encoder's own pooled output
