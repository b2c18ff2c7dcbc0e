"""Predicting a query's average precision with no reference and no judgments."""

from gri.core.moved import former_names

__getattr__ = former_names(__name__)
