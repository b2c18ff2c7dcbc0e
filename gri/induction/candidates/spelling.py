"""The target words that are likeliest as transliterations."""

from pydantic import NonNegativeFloat, PositiveInt

from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries
from gri.induction.transliteration.spelling import Beam
from gri.induction.tuning import Share


class SimilarSpellings(CandidateSource):
    """By a beam search over the target's words. The three limits trade recall for time."""

    count: PositiveInt = 10  # a loanword's source is among the first few
    beam: PositiveInt = 64  # beginnings of target words that stay in the search
    least_reading: Share = 5e-4  # a less probable reading of a letter is not tried
    least_ratio: Share = 1e-5  # nor is a beginning that is this much less probable than the best
    frequency_power: NonNegativeFloat = (
        0.7  # the prior of rank r is r^-0.7: flatter than Zipf's law
    )

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        knowledge = queries.knowledge
        limits = self.beam, self.least_reading, self.least_ratio
        beam = Beam(*limits, self.frequency_power, knowledge.settings.rank_offset)
        return knowledge.orthographies.target_spellings.search(queries.readings, self.count, beam)
