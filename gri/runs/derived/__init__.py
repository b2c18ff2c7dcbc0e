"""Making more from a finished run: its unmapped vectors, and its other direction."""
