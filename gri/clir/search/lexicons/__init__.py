"""What `lexicon=` may name: a lexicon, a dictionary, EDICT or a run."""
