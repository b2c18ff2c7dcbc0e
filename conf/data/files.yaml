# Your own files. Text may be compressed with gzip, bzip2 or xz.
_target_: gri.data.sources.files.files
source_text: null  # a file, a folder or a glob, of plain text or JSON Lines
target_text: null
target_vectors: null  # ready-made vectors, in place of target_text
train: null
dev: null
test: null
dictionary: null  # scored on a part, and then learnt whole; beside train, it supplies dev
parallel_source: null  # a text whose lines translate those of parallel_target; its aligned words are seeds
parallel_target: null
source_lang: null
target_lang: null
