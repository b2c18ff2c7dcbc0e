"""Losses that shape one space like another, and measures of how alike they are."""
