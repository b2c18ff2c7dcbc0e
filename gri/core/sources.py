"""Checksums of gri's own code, so that nothing made before an edit to it passes for up to date."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache  # what runs is what was imported, whatever is edited afterwards
def source_checksum(*packages: str) -> str:
    """Of the modules and the fitted weights in these packages of gri."""
    digest = hashlib.sha256()
    for path in sorted(path for name in packages for path in (_PACKAGE / name).rglob("*")):
        if path.suffix in (".py", ".json") and not path.name.startswith("."):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:20]
