"""Keeping OmegaConf from reading `${...}` in a user's text."""

import re
from typing import Any


def literal(text: str) -> str:
    """Text that OmegaConf will not take for an interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def literally(node: Any) -> Any:
    """Resolved values, escaped so that a config made of them does not resolve them again."""
    if isinstance(node, dict):
        return {key: literally(value) for key, value in node.items()}
    if isinstance(node, list):
        return [literally(value) for value in node]
    return literal(node) if isinstance(node, str) else node
