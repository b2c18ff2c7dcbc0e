"""The steps of `gri.pipeline`, as functions over plain values."""
