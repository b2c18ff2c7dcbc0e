"""Two guesses at a name, which the target's corpus may never have had."""

from collections.abc import Sequence

from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries


class Transliteration(CandidateSource):
    """The word with each letter read in its likeliest way."""

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        return _plausible(queries.transliterations, queries)


class Copy(CandidateSource):
    """The word as it is."""

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        return _plausible(queries.copies, queries)


def _plausible(guesses: Sequence[str], queries: Queries) -> Proposals:
    return [[guess] if queries.knowledge.could_be_target(guess) else [] for guess in guesses]
