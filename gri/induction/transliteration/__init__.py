"""How a source word would be spelt in the target language."""

from gri.core.moved import former_names

__getattr__ = former_names(__name__)
