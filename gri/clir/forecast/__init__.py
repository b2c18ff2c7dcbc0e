"""Predicting a query's average precision with no reference and no judgments."""
