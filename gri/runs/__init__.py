"""A run: its settings, its folder while it is written, and the finished result."""
