"""All that one corpus teaches of its language. `language.py` puts it together."""
