"""This release's name on PyPI, where `gri` is another project, and its version."""

DISTRIBUTION = "gri-lexicon"
VERSION = "0.3.0"
