"""From two languages and what is known of their words to a translator, in either direction."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import field, replace
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from gri.core.options import Share
from gri.induction.components import CandidateSource, Components, FeatureGroup
from gri.induction.knowledge.encoder import EncodedTargets
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.queries import Queries
from gri.induction.knowledge.seeds import Seed, Seeds, single_words
from gri.induction.knowledge.similarity import Similarity
from gri.induction.phrases.model import PhraseModel
from gri.induction.ranker import adjusted
from gri.induction.ranker_training import RankerSettings, TooFewExamples, fit_ranker
from gri.induction.shortlist import Shortlist
from gri.induction.space import SharedSpace
from gri.induction.translator import RerankingTranslator, best_candidates
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.training import fit_transliterator
from gri.induction.transliteration.transliterator import Transliterator
from gri.language.language import Language
from gri.lexicon.lexicon import Lexicon
from gri.lexicon.links import WordLinks

LEAST_CONFIDENT = 0.1  # the share of the withheld words that must reach `confidence`

Name = Annotated[str, Field(pattern=r"^[\w-]+$")]  # it names a folder of the run


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """`conf/retrieval/rerank.yaml` has the values, and explains each."""

    rounds: NonNegativeInt
    words: PositiveInt
    confidence: Share
    seed: NonNegativeInt
    shortlist: Annotated[int, Field(ge=2, le=1000)]
    candidates: dict[Name, CandidateSource | None]
    features: dict[Name, FeatureGroup | None]
    transliteration: TransliterationSettings = field(default_factory=TransliterationSettings)
    ranker: RankerSettings = field(default_factory=RankerSettings)


class Example(NamedTuple):
    """A word that the ranker learns from."""

    word: str
    answers: list[str]  # none if an editor has only rejected translations of it
    rejected: list[str]


def fit(
    source: Language,
    target: Language,
    lexicon: Lexicon,
    links: WordLinks,
    trained_words: Collection[str],
    shared_space: Callable[[Sequence[Seed]], SharedSpace],
    encode: Callable[[Sequence[Seed], Sequence[Seed]], EncodedTargets | None],
    settings: FitSettings,
) -> RerankingTranslator:
    """`trained_words` are the normalised seeds that the vectors may have been trained on.

    `shared_space` maps the run's vectors by some pairs. `encode` prepares a pretrained encoder, if
    there is one, from the pairs that it may learn and those that may test it.
    """
    # Seeds that training has seen look far too easy. The ranker learns from the others, which are
    # as new to the model as a user's words are.
    known = known_pairs(source, target, lexicon, links)
    seeds = [pair for pair in known if lexicon.source(pair.word) in trained_words]
    withheld = [pair for pair in known if lexicon.source(pair.word) not in trained_words]
    if not (_has_covered(seeds, source, target) and _has_covered(withheld, source, target)):
        raise TooFewExamples
    examples = examples_of(withheld, lexicon, trained_words)
    # A word whose answers came from its links cannot show how far to trust them.
    unvouched = [each.word for each in examples if not lexicon.pairs_of(each.word)]
    fair_links = links.without(source.vocabulary.rows(unvouched).tolist())

    def join(pairs: list[Seed], links: WordLinks) -> BilingualModel:
        table = Seeds.of(pairs, source, target)
        similarity = Similarity.fit(source, target, table)
        transliterator = _transliterator(pairs, source, target, settings)
        return BilingualModel(
            source, target, shared_space(pairs), table, similarity, transliterator, links
        )

    trial = with_ranker(join(seeds, fair_links), examples, settings)

    # Self-training: the likely translations of frequent words join the seeds.
    induced: list[Seed] = []
    for _ in range(settings.rounds if _is_worth_trusting(trial, settings) else 0):
        induced = _induced(trial, seeds, settings)
        del trial  # with its tables, before the next are made
        trial = with_ranker(join(seeds + induced, fair_links), examples, settings)

    # A pretrained encoder is too slow to read all those words, so it joins only now.
    if encoded := encode(seeds, withheld):
        trial = with_ranker(replace(trial.model, encoded=encoded), examples, settings)

    # The withheld pairs join at last. The ranker stays as it is.
    answered = {lexicon.source(pair.word) for pair in withheld}
    induced = [
        pair
        for pair in induced
        if lexicon.source(pair.word) not in answered and not lexicon.origin(*pair[:2])
    ]
    ranker, withheld_guesses = trial.ranker, trial.withheld_guesses
    del trial
    model = replace(join(known + induced, links), encoded=encoded)
    components = _components(model, settings)
    translator = RerankingTranslator(model, components, ranker, PhraseModel.shipped())
    translator.withheld_guesses, translator.lexicon = withheld_guesses, lexicon
    translator.phrases = PhraseModel.fit(translator.parts)
    return translator


def known_pairs(
    source: Language, target: Language, lexicon: Lexicon, links: WordLinks
) -> list[Seed]:
    """People's pairs, and the surely linked ones of the words that nobody has translated."""
    pairs = [Seed(*pair) for pair in lexicon.given + lexicon.accepted]
    for row, to in links.sure_pairs():
        word, translation = source.vocabulary[row], target.vocabulary[to]
        if not lexicon.translations(word) and not lexicon.origin(word, translation):
            pairs.append(Seed(word, translation))
    return pairs


def _has_covered(pairs: Sequence[Seed], source: Language, target: Language) -> bool:
    words, targets = source.vocabulary.find, target.vocabulary.find
    return any(None not in (words(pair.word), targets(pair.translation)) for pair in pairs)


def _transliterator(
    pairs: Sequence[Seed], source: Language, target: Language, settings: FitSettings
) -> Transliterator:
    spelt = single_words(pairs, source.vocabulary, target.vocabulary)
    words, trigrams = source.vocabulary.normalized, target.spellings.trigrams
    return fit_transliterator(spelt, trigrams, words, settings.transliteration, settings.seed)


def examples_of(
    withheld: Sequence[Seed], lexicon: Lexicon, trained_words: Collection[str]
) -> list[Example]:
    """Without the words that were only rejected, an editor's examples would all be successes."""
    found: dict[str, Example] = {}
    for word, translation, *_ in withheld:
        found.setdefault(lexicon.source(word), Example(word, [], [])).answers.append(translation)
    for word, translation in lexicon.rejected:
        if (key := lexicon.source(word)) not in trained_words:
            found.setdefault(key, Example(word, [], [])).rejected.append(translation)
    return [example for key, example in found.items() if " " not in key]  # phrases are composed


def _components(model: BilingualModel, settings: FitSettings) -> Components:
    sources = {name: each for name, each in settings.candidates.items() if each}
    groups = {name: each for name, each in settings.features.items() if each}
    return Components.fit(model, sources, groups, settings.shortlist)


def with_ranker(
    model: BilingualModel, examples: Sequence[Example], settings: FitSettings
) -> RerankingTranslator:
    if not examples:
        raise TooFewExamples
    components = _components(model, settings)
    shortlist = components.shortlist(Queries([each.word for each in examples], model))
    right = _are_among(shortlist, [each.answers for each in examples])
    has_answer = np.array([bool(each.answers) for each in examples])[:, None]
    judged = np.where(
        has_answer, shortlist.present, _are_among(shortlist, [each.rejected for each in examples])
    )
    table = components.features(shortlist)
    adjust = partial(adjusted, shortlist, settings.ranker.lemma_preference)
    labels = shortlist.present, right, judged
    ranker, unseen = fit_ranker(table, *labels, adjust, settings.ranker, settings.seed)
    translator = RerankingTranslator(model, components, ranker, PhraseModel.shipped())
    guesses = best_candidates(shortlist, unseen, shortlist.present.shape[1])
    translator.withheld_guesses = dict(zip(shortlist.queries.normalized, guesses, strict=True))
    return translator


def _are_among(shortlist: Shortlist, listed: Sequence[Sequence[str]]) -> np.ndarray:
    normalize = shortlist.model.target.vocabulary.normalizer.each
    lines = zip(shortlist.candidates.tolist(), map(set, map(normalize, listed)), strict=True)
    return shortlist.present & [[word in its for word in normalize(line)] for line, its in lines]


def _is_worth_trusting(trial: RerankingTranslator, settings: FitSettings) -> bool:
    """On a small corpus hardly any guess is likely enough, and a round would only cost time."""
    firsts = [guesses[0][1] for guesses in (trial.withheld_guesses or {}).values() if guesses]
    return bool(np.mean(np.array(firsts) >= settings.confidence) >= LEAST_CONFIDENT)


def _induced(
    trial: RerankingTranslator, seeds: Sequence[Seed], settings: FitSettings
) -> list[Seed]:
    """The ranker has seen the withheld words' answers, so theirs are its out-of-fold guesses."""
    vocabulary, withheld = trial.model.source.vocabulary, trial.withheld_guesses or {}
    known = set(vocabulary.normalizer.each([pair.word for pair in seeds]))
    frequent = zip(vocabulary.words[: settings.words], vocabulary.normalized, strict=False)
    words = {word: key for word, key in frequent if key not in known}
    guessed = zip(words.items(), trial.guess(list(words), 1), strict=True)
    return [
        Seed(word, translation, probability, is_induced=True)
        for (word, key), guesses in guessed
        for translation, probability in withheld.get(key, guesses)[:1]
        if probability >= settings.confidence
    ]
