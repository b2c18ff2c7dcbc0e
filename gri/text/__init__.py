"""The normaliser and the tokenisers. No torch."""
