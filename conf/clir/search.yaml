# `gri clir search --help` lists every key. ranking= sets several at once.
defaults:
  - _self_
  - ranking: null
