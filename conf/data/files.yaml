# Your own files. Text may be compressed with gzip, bzip2 or xz.
_target_: gri.data.sources.files.files
source_text: null  # a file, a folder or a glob, of plain text or JSON Lines
target_text: null  # the same, in the language to translate into
target_vectors: null  # ready-made vectors, in place of target_text
train: null  # pairs to learn from, if you have split them yourself
dev: null  # pairs to be scored on, and never learnt
test: null  # likewise
dictionary: null  # scored on a part, and then learnt whole; beside train, it supplies dev
parallel_source: null  # a text whose lines translate those of parallel_target; the words that it aligns are evidence
parallel_target: null  # the other side of those lines
source_lang: null  # a code or a name, which chooses the spelling rules
target_lang: null  # likewise
