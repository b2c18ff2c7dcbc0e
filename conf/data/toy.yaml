# A generated task of 450 words: offline, and done in seconds.
_target_: gri.data.sources.toy.toy
