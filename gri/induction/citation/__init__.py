"""Each word's citation form, from the corpus's own morphology and the shape of the seeds.

1. `links`: a word's candidates are the words that one regular change of affix makes of it.
2. `features`: how likely each is to be its lemma, mostly by what that change does elsewhere.
3. `choice`: each word chooses one of them or itself, and then again, knowing what all others chose.
"""
