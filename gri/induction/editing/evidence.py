"""Verdicts as evidence: accepted pairs are seeds, and judged words are examples for a reranker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gri.data.dictionary import Dictionary
from gri.formats.verdicts import Verdicts
from gri.induction.knowledge.precedents import Pair
from gri.induction.retrieval import Evidence, Translator


@dataclass(frozen=True)
class EditedEvidence(Evidence):
    """The accepted pairs are among the seeds, so any retrieval learns from them."""

    verdicts: Verdicts = field(default_factory=Verdicts)
    new_words: frozenset[str] = frozenset()  # judged and normalised; training had no seed for them
    induced: Sequence[Pair] | None = None  # an earlier fit's, which spare this one its rounds


def with_verdicts(
    evidence: Evidence, verdicts: Verdicts, induced: Sequence[Pair] | None = None
) -> Evidence:
    if not verdicts and induced is None:
        return evidence
    source, target = evidence.source.vocabulary.normalizer, evidence.target.vocabulary.normalizer
    judged = {(source(word), target(to)) for word, to in verdicts.accepted + verdicts.rejected}
    withheld_words = {source(word) for word, _ in evidence.withheld.pairs}

    def amended(part: Dictionary, is_withheld: bool) -> Dictionary:
        kept = [pair for pair in part.pairs if (source(pair[0]), target(pair[1])) not in judged]
        added = [p for p in verdicts.accepted if (source(p[0]) in withheld_words) == is_withheld]
        return replace(part, pairs=(*kept, *added))

    seeds, withheld = amended(evidence.seeds, False), amended(evidence.withheld, True)
    seen = {source(word) for word, _ in evidence.seeds.pairs}
    new_words = frozenset(word for word, _ in judged) - seen
    fields = vars(replace(evidence, seeds=seeds, withheld=withheld))
    return EditedEvidence(**fields, verdicts=verdicts, new_words=new_words, induced=induced)


def for_reranker(evidence: Evidence) -> EditedEvidence:
    """With the pairs of newly judged words withheld: they are as new as a user's words are."""
    if not isinstance(evidence, EditedEvidence):
        return EditedEvidence(**vars(evidence))
    normalize, seeds = evidence.source.vocabulary.normalizer, evidence.seeds
    moved = tuple(pair for pair in seeds.pairs if normalize(pair[0]) in evidence.new_words)
    kept = tuple(pair for pair in seeds.pairs if normalize(pair[0]) not in evidence.new_words)
    withheld = replace(evidence.withheld, pairs=evidence.withheld.pairs + moved)
    return replace(evidence, seeds=replace(seeds, pairs=kept), withheld=withheld)


def induced_by(translator: Translator) -> list[Pair] | None:
    """The pairs that a reranker added to its seeds, or None for another translator."""
    if not (shortlister := getattr(translator, "shortlister", None)):
        return None
    known, targets = shortlister.knowledge.precedents, translator.space.target.vocabulary
    pairs = zip(known.words, known.targets.tolist(), known.probabilities.tolist(), strict=True)
    return [Pair(word, targets[row], chance) for word, row, chance in pairs if chance < 1]
