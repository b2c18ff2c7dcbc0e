"""The same evidence, for translating from the target language to the source."""

from gri.data.dictionary import Dictionary
from gri.induction.editing.evidence import EditedEvidence, for_reranker
from gri.induction.retrieval import Evidence


def reversed_evidence(evidence: Evidence) -> EditedEvidence:
    """A withheld pair stays withheld only if training saw no seed with its translation."""
    forward = for_reranker(evidence)
    normalize = forward.target.vocabulary.normalizer
    seen = {normalize(to) for _, to in forward.seeds.pairs}
    pairs = [(to, word) for word, to in forward.seeds.pairs + forward.withheld.pairs]
    seeds = tuple(pair for pair in pairs if normalize(pair[0]) in seen)
    withheld = tuple(pair for pair in pairs if normalize(pair[0]) not in seen)
    sides = forward.trained and (forward.trained[1], forward.trained[0])
    return EditedEvidence(
        forward.target,
        forward.source,
        forward.mapping,
        Dictionary(seeds, normalizer=normalize),
        Dictionary(withheld, normalizer=normalize),
        trained=sides,
        verdicts=forward.verdicts.reversed(),
    )
