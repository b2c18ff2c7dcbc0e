# Your own files. Text may be compressed with gzip, bzip2 or xz.
_target_: gri.data.sources.files.files
source_text: null  # a file, a folder or a glob, of plain text, JSON Lines, USFM, FLExText or ELAN
target_text: null  # the same, in the language to translate into; for English, gri can fetch one
target_vectors: null  # ready-made vectors, in place of target_text
train: null  # pairs to learn from, if you have split them yourself
dev: null  # pairs to be scored on, and never learnt
test: null  # likewise
dictionary: null  # a table, LIFT, Toolbox, TEI, TBX or .dix, or a [list] of them; beside train, it supplies dev
parallel_source: null  # a Bible or other text whose lines translate those of parallel_target
parallel_target: null  # the other side of those lines
parallel: null  # or both sides in one TMX, FLExText or table
source_lang: null  # a code or a name, which chooses the spelling rules
target_lang: null  # likewise
source_letters: null  # signs that are letters, as in "':+"; by default those that the headwords use
target_letters: null  # likewise
source_spelling: null  # a file of two columns, of spellings that count as one
target_spelling: null  # likewise
source_keep_case: null  # true if a capital is another letter
target_keep_case: null  # likewise
