"""Where candidate translations come from. `conf/retrieval/rerank.yaml` lists those in use."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from gri.core.options import Share
from gri.geometry.device import placed
from gri.geometry.neighbors import highest
from gri.geometry.sparse import heaviest
from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries
from gri.induction.transliteration import spelling
from gri.induction.transliteration.kernels import Beam


class Copies(CandidateSource):
    """The word as it is, and its transliteration.

    The target's corpus may lack a name or a number. Any other word that it lacks is none.
    """

    least_capitals: Share = 0.5  # of a name's occurrences

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        target = queries.model.target
        letters = set(target.spellings.alphabet)

        def could_be_target(guess: str, is_name: bool) -> bool:
            if guess and target.vocabulary.find(guess) is not None:
                return not letters.isdisjoint(guess) or guess.isdigit()
            return guess.isdigit() or (is_name and letters.issuperset(guess))

        are_names = (queries.capitals[:, 0] >= self.least_capitals).tolist()
        guesses = zip(queries.transliterations, queries.copies, are_names, strict=True)
        return [
            [
                guess
                for guess in ([copy] if copy.isdigit() else [read, copy])
                if could_be_target(guess, is_name)
            ]
            for read, copy, is_name in guesses
        ]


class AlignedWords(CandidateSource):
    """Those that aligned lines link to the word or its forms, and the words nearest to them."""

    count: PositiveInt = 4  # of its own links
    pooled: PositiveInt = 8
    near: PositiveInt = 8

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        if not queries.model.links:
            return np.full((len(queries), 0), -1)
        targets, meanings = queries.model.similarity.targets, queries.linked_meanings
        glosses = queries.model.glosses
        cosines = meanings @ np.asarray(targets)[glosses].T - queries.model.unusualness[glosses]
        near = glosses[highest(cosines, min(self.near, len(glosses)))[1]]
        pooled, own = heaviest(queries.linked.pooled, self.pooled), queries.linked.own
        near = np.where(meanings.any(axis=1, keepdims=True), near, -1)
        return np.hstack([pooled[0], heaviest(own, self.count)[0], near])


class EverydayMeanings(CandidateSource):
    """As `SimilarMeanings`, among the everyday lemmas that a dictionary gives as glosses."""

    count: PositiveInt = 32  # the largest share, as only meaning can translate any word

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        model, glosses = queries.model, queries.model.glosses
        penalty = (model.similarity.penalty[glosses] + model.unusualness[glosses]) / 2
        scores = queries.similarities.among(glosses) - placed(penalty)
        rows = glosses[highest(scores, min(self.count, len(glosses)))[1]]
        return np.where(queries.has_forms, rows, -1)


class SimilarMeanings(CandidateSource):
    """By the CSLS of distributional similarity."""

    count: PositiveInt = 12

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        penalty = queries.model.similarity.penalty
        scores = queries.similarities.scores - placed(penalty / 2)
        rows = highest(scores, min(self.count, len(penalty)))[1]
        return np.where(queries.has_forms, rows, -1)


class EncoderNeighbors(CandidateSource):
    """The nearest by a pretrained encoder. There are none without `retrieval.encoder`."""

    count: PositiveInt = 12

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        if (csls := queries.encoder_csls) is None:
            return np.full((len(queries), 0), -1)
        return highest(csls, min(self.count, csls.shape[1]))[1]


class TranslatedForms(CandidateSource):
    """The known translations of the word's other forms."""

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        return queries.known_forms.targets


class SimilarSpellings(CandidateSource):
    """The likeliest transliterations among the target's words, by a beam search."""

    count: PositiveInt = 6  # a loanword's source is among the first few
    beam: PositiveInt = 64  # beginnings of target words that stay in the search
    least_reading: Share = 5e-4  # a less probable reading of a letter is not tried
    least_ratio: Share = 1e-5  # nor is a beginning that is this much less probable than the best
    frequency_power: NonNegativeFloat = 0.7  # of the prior on a rank: flatter than Zipf's law
    rank_offset: PositiveInt = 100  # added to a rank, as the first few words differ little

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        limits = self.beam, self.least_reading, self.least_ratio
        beam = Beam(*limits, self.frequency_power, self.rank_offset)
        return spelling.search(queries.model.target.spellings, queries.readings, self.count, beam)


class OtherForms(CandidateSource):
    """Other forms of the best candidates, as vectors often find the right word in a wrong form."""

    expands: ClassVar[bool] = True
    # How many of each source's first candidates.
    of: dict[str, NonNegativeInt] = {"meanings": 2, "translated_forms": 2, "spelling": 1}  # noqa: RUF012
    count: PositiveInt = 3  # for each, beside its lemma

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        target, nothing = queries.model.target, np.full((len(queries), 0), -1)
        firsts = [queries.proposed.get(name, nothing)[:, :n] for name, n in self.of.items()]
        best = np.hstack([nothing, *firsts])
        forms = heaviest(target.forms_of_rows(best.ravel().clip(0)), self.count + 1)[0][:, 1:]
        both = np.dstack([target.morphology.lemmas[best], forms.reshape(*best.shape, self.count)])
        return np.where(best[..., None] < 0, -1, both).mT.reshape(len(queries), -1)
