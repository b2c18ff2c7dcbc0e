"""Errors, files, the cache and the console: what every part needs. No torch."""
