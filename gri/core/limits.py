"""The largest inputs that are read. Each is far above what users bring; the manual lists them."""

LINE_CHARACTERS = 50_000_000  # ten Bibles; in a corpus, of a stretch with no space or line end
WORD_CHARACTERS = 1000  # of a dictionary's word, and of a word or phrase that is looked up
ENTRY_PAIRS = 10_000  # that one row of a dictionary or one concept of a termbase may give
UNPACKED_BYTES = 2**30  # the memory in which a workbook is opened
EQUIVALENTS = 10_000  # rows of a `spelling` file
