"""How a source word would be spelt in the target language."""
