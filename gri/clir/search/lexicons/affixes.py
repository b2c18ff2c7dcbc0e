"""What search takes from a run's morphology: the affixes that a stemmer strips."""

import regex

from gri.language.alternations import Alternations

# An affix is stripped if it alternates this much, as a share of how much the bare stem does.
LEAST_REGULARITY = 0.04
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def regular_affixes(alternations: Alternations) -> list[str]:
    """Written as `un-` and `-ing`.

    Prefixes count only in a language where they outweigh suffixes. Elsewhere they change the sense.
    """
    totals = alternations.strengths.sum(axis=1, dtype=float)
    prefixes, suffixes = {}, {}
    for prefix, suffix, total in zip(
        alternations.prefixes, alternations.suffixes, totals, strict=True
    ):
        if total >= LEAST_REGULARITY * totals.max() and _LETTERS.fullmatch(prefix + suffix):
            if not suffix and len(prefix) > 1:  # too many stems begin with any one letter
                prefixes[f"{prefix}-"] = total
            elif not prefix:
                suffixes[f"-{suffix}"] = total
    is_prefixing = sum(prefixes.values()) > sum(suffixes.values())
    return sorted(prefixes | suffixes if is_prefixing else suffixes)
