# @package _global_
# `best`, with what a pretrained model knows of about a hundred languages. It may have seen any
# public dictionary. It needs the extra `encoder`, and downloads 1.9 GB.
defaults:
  - best

retrieval:
  encoder: sentence-transformers/LaBSE  # trained to match translations, unlike multilingual BERT
  encoder_revision: 836121a0533e5664b21c7aacc5d22951f2b8b25b  # set it to null for another model
  encoder_layers: 12
  encoder_epochs: 0  # untuned, its target vectors serve every run from the cache
  encoder_words: 20000
  encoder_tuning: {pooler: true}
lexicon_words: 20000  # the model reads each listed word, at about 100 a second on a core
