"""From two languages and what is known of their words to a translator, in either direction."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import field, replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from gri.core.console import stderr
from gri.core.options import Share
from gri.induction.components import CandidateSource, Components, FeatureGroup
from gri.induction.knowledge.encoder import EncodedTargets
from gri.induction.knowledge.model import BilingualModel
from gri.induction.knowledge.queries import Queries
from gri.induction.knowledge.seeds import Seed, Seeds, single_words
from gri.induction.knowledge.similarity import Similarity
from gri.induction.phrases.model import PhraseModel
from gri.induction.ranker import Habits
from gri.induction.ranker_training import Lessons, RankerSettings, TooFewExamples, fit_ranker
from gri.induction.shortlist import Shortlist
from gri.induction.space import SharedSpace
from gri.induction.translator import RerankingTranslator, best_candidates
from gri.induction.transliteration.settings import TransliterationSettings
from gri.induction.transliteration.training import fit_transliterator
from gri.induction.transliteration.transliterator import Transliterator
from gri.language.language import Language
from gri.lexicon.lexicon import Lexicon, Origin
from gri.lexicon.links import WordLinks

FEWEST_SEEDS = 30  # words; fewer map nothing, and a probability would only mislead
MOST_EXAMPLES = 3000
SPARE = 0.3  # of the seeds can be hidden at once, and the model stays much the same
LEAST_CONFIDENT = 0.1  # the share of the withheld words that must reach `confidence`

Name = Annotated[str, Field(pattern=r"^[\w-]+$")]  # it names a folder of the run


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """`conf/retrieval/rerank.yaml` has the values, and explains each."""

    folds: Annotated[int, Field(ge=2, le=20)]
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
    in_text: str = ""  # the word as the text spells it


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

    def join(pairs: list[Seed], like: BilingualModel | None = None) -> BilingualModel:
        table = Seeds.of(pairs, source, target)
        similarity = Similarity.fit(source, target, table, like.similarity if like else None)
        transliterator = _transliterator(pairs, source, target, settings)
        return BilingualModel(
            source, target, shared_space(pairs), table, similarity, transliterator, links
        )

    def without(fold: Sequence[Example]) -> list[Seed]:
        hidden = {lexicon.source(each.word) for each in fold}
        shown = lexicon.where(lambda pair: lexicon.source(pair.word) not in hidden)
        return known_pairs(source, target, shown, links)

    # Seeds that training has seen look far too easy. The ranker learns from the others, each of
    # which is guessed by a model that has not been told of it.
    known = known_pairs(source, target, lexicon, links)
    if (covered := _covered(known, source, target)) < FEWEST_SEEDS:
        raise TooFewExamples
    folds = _folds(examples_of(lexicon, source, trained_words), covered, settings)
    with stderr.capture():  # the last model warns of the same things
        models = [first := join(without(folds[0]))]
        models += [join(without(fold), like=first) for fold in folds[1:]]
    trial = with_ranker(models, folds, settings)
    del first

    # Self-training: the likely translations of frequent words join the seeds. With several folds
    # they would pass one fold's answers to the next, and so little text makes few likely enough.
    induced: list[Seed] = []
    is_worth_it = len(folds) == 1 and _is_worth_trusting(trial, settings)
    for _ in range(settings.rounds if is_worth_it else 0):
        induced = _induced(trial, seeds := without(folds[0]), settings)
        del trial, models  # with their tables, before the next are made
        trial = with_ranker(models := [join(seeds + induced)], folds, settings)

    # A pretrained encoder is too slow to read all those words, so it joins only now.
    asked = [Seed(each.word, to) for fold in folds for each in fold for to in each.answers]
    if encoded := encode(without([each for fold in folds for each in fold]), asked):
        trial = with_ranker([replace(each, encoded=encoded) for each in models], folds, settings)

    # Every pair joins at last. The ranker stays as it is.
    induced = [
        pair
        for pair in induced
        if not lexicon.translations(pair.word) and not lexicon.origin(*pair[:2])
    ]
    ranker, lessons, withheld_guesses = trial.ranker, trial.lessons, trial.withheld_guesses
    del trial, models
    model = replace(join(known + induced), encoded=encoded)
    components = _components(model, settings)
    translator = RerankingTranslator(model, components, ranker, PhraseModel.shipped())
    translator.lessons, translator.withheld_guesses = lessons, withheld_guesses
    translator.lexicon = lexicon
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


def _folds(examples: list[Example], seeds: int, settings: FitSettings) -> list[list[Example]]:
    """One, if the other seeds can spare them all. Spellings of one word stay together."""
    examples = examples[:: len(examples) // MOST_EXAMPLES + 1]
    if len(examples) <= SPARE * seeds:
        return [examples]
    numbers = {word: n for n, word in enumerate(dict.fromkeys(each.in_text for each in examples))}
    count = min(settings.folds, len(numbers))
    return [[e for e in examples if numbers[e.in_text] % count == fold] for fold in range(count)]


def _covered(pairs: Sequence[Seed], source: Language, target: Language) -> int:
    words, targets = source.vocabulary.find, target.vocabulary.find
    return len(
        {words(pair.word) for pair in pairs if targets(pair.translation) is not None} - {None}
    )


def _transliterator(
    pairs: Sequence[Seed], source: Language, target: Language, settings: FitSettings
) -> Transliterator:
    spelt = single_words(pairs, source.vocabulary, target.vocabulary)
    words, trigrams = source.vocabulary.normalized, target.spellings.trigrams
    return fit_transliterator(spelt, trigrams, words, settings.transliteration, settings.seed)


def examples_of(
    lexicon: Lexicon, source: Language, trained_words: Collection[str] = ()
) -> list[Example]:
    """The words that training has not seen, and that the text has, as every word of an export is.

    Without the words that were only rejected, an editor's examples would all be successes.
    """
    found: dict[str, Example] = {}
    for word, translation, origin, *_ in lexicon.pairs:
        if (key := lexicon.source(word)) in trained_words or " " in key:  # phrases are composed
            continue
        if (row := source.vocabulary.find(word)) is not None or key in source.morphology.cited:
            in_text = key if row is None else source.vocabulary[row]
            example = found.setdefault(key, Example(word, [], [], in_text))
            (example.rejected if origin is Origin.REJECTED else example.answers).append(translation)
    return list(found.values())


def _components(model: BilingualModel, settings: FitSettings) -> Components:
    sources = {name: each for name, each in settings.candidates.items() if each}
    groups = {name: each for name, each in settings.features.items() if each}
    return Components.fit(model, sources, groups, settings.shortlist)


def with_ranker(
    models: Sequence[BilingualModel], folds: Sequence[Sequence[Example]], settings: FitSettings
) -> RerankingTranslator:
    """Each model guesses its own fold. The translator has the first."""
    components = [_components(model, settings) for model in models]
    examples = [each for fold in folds for each in fold]
    # With no dictionary, one word shows which features there are.
    asked = folds if examples else [[Example(models[0].source.vocabulary[0], [], [])]]
    lessons = Lessons.joined(list(map(lessons_of, models, components, asked)))
    ranker, unseen = fit_ranker(lessons, settings.ranker, settings.seed)
    translator = RerankingTranslator(models[0], components[0], ranker, PhraseModel.shipped())
    guesses = best_candidates(lessons.candidates, lessons.present, unseen, unseen.shape[1])
    words = models[0].source.vocabulary.normalizer.each([each.word for each in examples])
    translator.lessons, translator.withheld_guesses = (
        lessons,
        dict(zip(words, guesses, strict=False)),
    )
    return translator


def lessons_of(
    model: BilingualModel, components: Components, examples: Sequence[Example]
) -> Lessons:
    shortlist = components.shortlist(Queries([each.word for each in examples], model))
    right = _are_among(shortlist, [each.answers for each in examples])
    has_answer = np.array([bool(each.answers) for each in examples])[:, None]
    judged = np.where(
        has_answer, shortlist.present, _are_among(shortlist, [each.rejected for each in examples])
    )
    features, habits = components.features(shortlist), Habits.of(shortlist)
    return Lessons(features, shortlist.candidates, shortlist.present, right, judged, habits)


def _are_among(shortlist: Shortlist, listed: Sequence[Sequence[str]]) -> np.ndarray:
    vocabulary = shortlist.model.target.vocabulary
    normalize, answers = vocabulary.normalizer.each, map(vocabulary.as_in_text, listed)
    lines = zip(shortlist.candidates.tolist(), map(set, answers), strict=True)
    return shortlist.present & [[word in its for word in normalize(line)] for line, its in lines]


def _is_worth_trusting(trial: RerankingTranslator, settings: FitSettings) -> bool:
    """On a small corpus hardly any guess is likely enough, and a round would only cost time."""
    firsts = [guesses[0][1] for guesses in (trial.withheld_guesses or {}).values() if guesses]
    return bool(firsts and np.mean(np.array(firsts) >= settings.confidence) >= LEAST_CONFIDENT)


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
