"""The tuned numbers of morphology, and of the search by meaning."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from gri.induction.tuning import Share, Tuned


class MorphologySettings(Tuned):
    words: PositiveInt = 10_000  # the most frequent, whose vectors are sure enough to learn from
    keys: PositiveInt = 50_000  # among which their neighbours are sought
    neighbors: PositiveInt = 12  # of a word; its own forms are mostly among them
    prefix: PositiveInt = 6  # letters at most, as in Swahili's wa-li-o-
    suffix: PositiveInt = 5
    stem: PositiveInt = 3  # letters at least; unrelated words often share fewer
    least_pairs: PositiveInt = 4  # that show an alternation; fewer may be chance
    alternations: PositiveInt = 2000  # the commonest are kept
    half_strength: Share = 0.02  # an alternation this common, beside the commonest, counts half


class MeaningSettings(Tuned):
    morphology: MorphologySettings = MorphologySettings()
    forms: PositiveInt = 32  # of a word that are pooled
    known_forms: PositiveInt = 8  # known pairs of a word's forms that are read
    form_cosine: Share = 0.2  # below it, a word that looks like a form is another word
    form_count: PositiveInt = 300  # more occurrences give a form no more say

    context_weight: NonNegativeFloat = 0.7  # of skip-gram's second table, added to its first
    ridge_seeds: NonNegativeFloat = 6.5  # a dimension; with fewer, the map's ridge passes 1

    targets: PositiveInt = 30_000  # the most frequent are searched; rarer ones are mostly names
    classes: PositiveInt = 10_000  # of target words, in which the company of both sides is counted
    class_weight: Share = 0.25  # a form of this weight or more joins the class of a commoner one
    translated: PositiveInt = 30_000  # the most frequent source words are translated as company
    guessed_share: Share = 0.7  # of them take the vectors' answer, if no pair is known
    smoothing_power: PositiveFloat = 0.75  # of a class's frequency, as in skip-gram's negatives
    half_closeness: PositiveFloat = 5  # a class that was met once, as the next word, counts half
    query_classes: PositiveInt = 300  # the most telling are kept
    target_classes: PositiveInt = 400
    postings: PositiveInt = 1000  # targets that a class keeps; it says little of the rest
    company_weight: NonNegativeFloat = 2  # its cosines are smaller than the vectors', and surer

    owners: PositiveInt = 10_000  # the most frequent source words compete for the targets
    rivals: PositiveInt = 5  # of them measure a target's hubness
    rarity: NonNegativeFloat = 0.25  # rare targets are so many that some are near any word
    common_words: PositiveInt = 10_000  # the rank from which `rarity` starts to tell
