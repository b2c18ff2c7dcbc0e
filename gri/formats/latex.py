"""Tables for a paper, in which users' text stays text."""

import re
from collections.abc import Sequence

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "−": "$-$", "–": "--", "×": r"$\times$"},
    **{"†": r"$\dagger$", "→": r"$\to$", "ρ": r"$\rho$"},
}
_LIGATURE = re.compile(r"(?<=([-',`]))(?=\1)|(?<=[!?])(?=`)")


def escaped(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(escaped(r"50% of a_b--c\input"))
    50\% of a\_b-{}-c\textbackslash{}input
    """
    pieces = _LIGATURE.sub("\n", " ".join(text.split())).split("\n")
    guard = "{}" * pieces[0].startswith(("[", "*"))  # or a \\ before it would take it as an option
    return guard + "{}".join(piece.translate(str.maketrans(_ESCAPES)) for piece in pieces)


def latex_table(header: Sequence[str], rows: Sequence[Sequence[str]], caption: str) -> str:
    """It needs the booktabs package, and a font for any words in it."""
    first, *rest = (" & ".join(map(escaped, row)) + r" \\" for row in (header, *rows))
    lines = [r"\begin{table*}", r"\centering", rf"\begin{{tabular}}{{{'l' * len(header)}}}"]
    lines += [r"\toprule", first, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([*lines, rf"\caption{{{escaped(caption)}}}", r"\end{table*}", ""])
