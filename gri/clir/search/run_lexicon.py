"""A run as the lexicon. It ranks each query word as it comes, and so unseen forms too."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from gri.clir.search.index import Index
from gri.clir.search.translation import QueryTranslator, Word
from gri.core.errors import InputError
from gri.core.files import checksum
from gri.lexicon.lexicon import Candidates
from gri.text.languages import base_language, is_known, same_language
from gri.text.normalizer import VERSION, Normalizer

if TYPE_CHECKING:
    from gri.induction.knowledge.model import BilingualModel
    from gri.runs.run import Run

Lexicons = Path | tuple[Path, ...]  # a run, a file, or several dictionaries

_COMMON_WORDS, _MOST_OF_A_TEXT = 5000, 0.5  # a language's commonest words make up this share
_LONGEST_PHRASE = 6  # words; a glossary's longer entries are sentences


class RunQueryTranslator(QueryTranslator):
    """Its entries are the words that it has ranked so far."""

    def __init__(
        self,
        path: Path,
        lang: str | None = None,
        normalization: int = VERSION,
        scores: str | None = None,
        reverse: bool = False,
    ) -> None:
        run = open_run(path)
        self._translator = run.reverse_translator if reverse else run.translator
        self.space, self.lexicon = self._translator.space, self._translator.lexicon
        self._vocabulary = self.space.source.vocabulary
        self._ranked: dict[str, Candidates] = {}
        self._asked: dict[str, int] = {}  # how many candidates each word was ranked for
        probabilities = scores == "probabilities" if scores else self._translator.calibrated
        own = self._vocabulary.normalizer
        rules = own if own.version == VERSION else Normalizer(version=normalization)
        rules = replace(rules, lang=lang or own.language)
        super().__init__(self._ranked, True, rules, path, probabilities)

    @property
    def model(self) -> "BilingualModel | None":
        return self._translator.bilingual_model

    def prepare(self, texts: Iterable[str], index: Index, candidates: int) -> None:
        forms = {form: None for text in texts for form in self._forms(text, index)}
        words = [form for form in forms if self._asked.get(form, 0) < candidates]
        self._asked |= dict.fromkeys(words, candidates)
        self._rank([word for word in words if self._needs_ranking(word, index)], candidates)
        if self._stemmer and (unknown := [word for word in words if word not in self._ranked]):
            relatives = map(self._by_stem.get, self._stemmer.stemWords(unknown))
            self._rank([word for word in relatives if word], candidates)

    def translate(self, text: str, index: Index, candidates: int = 10) -> list[Word]:
        self.prepare([text], index, candidates)
        return [
            word._replace(is_attested=self._is_attested(word.source)) if word.known else word
            for word in super().translate(text, index, candidates)
        ]

    def seed_phrases(self, text: str) -> list[Word]:
        """The text's phrases whose translations the run was given."""
        words = self._normalizer.tokenize(text)
        ends = product(range(len(words)), range(2, _LONGEST_PHRASE + 1))
        phrases = (" ".join(words[at : at + size]) for at, size in ends if at + size <= len(words))
        return [
            Word(phrase, [(target, 1 / len(given)) for target in given], True, 1.0)
            for phrase in phrases
            if (given := self.lexicon.translations(phrase))
        ]

    def check(self, words: Sequence[Word], index: Index) -> None:
        """A run answers for any word, so even the wrong way round it seems to translate."""
        source, target = (
            _share_of_postings(side.vocabulary.words[:_COMMON_WORDS], index)
            for side in (self.space.source, self.space.target)
        )
        if source > max(_MOST_OF_A_TEXT, 2 * target):
            cause = "the documents are in the language that this run would translate from"
            advice = "give lang=; a run that was trained with its languages' codes goes either way"
            raise InputError(f"{cause}; {advice}", self._path)
        super().check(words, index)

    def _by_marks(self, word: str) -> None:
        """The run has matched those already."""

    def _listed(self) -> Collection[str]:
        return self._vocabulary.normalized

    def _forms(self, text: str, index: Index) -> list[str]:
        """All that `translate` may look up: words, their parts and readings, and phrases."""
        words = self._split(text)
        parts = [part for word in words for part in self._normalizer.parts(word)]
        readings = [form for forms in self._readings(text, index).values() for form in forms]
        phrases = [
            phrase for start in range(len(parts)) for _, phrase in self._phrases(parts, start)
        ]
        return [*words, *parts, *readings, *phrases]

    def _is_attested(self, word: str) -> bool:
        return self._vocabulary.find(word) is not None or bool(self.lexicon.pairs_of(word))

    def _needs_ranking(self, word: str, index: Index) -> bool:
        """An unseen word that the documents hold is a name. An unseen compound goes by parts."""
        if word.isdigit():
            return False
        if self._is_attested(word):
            return True
        return self._normalizer.split(word) == [word] and not index.documents_with(word)

    def _rank(self, words: Sequence[str], candidates: int) -> None:
        ranked = self._translator.rank(words, candidates) if words else []
        self._ranked |= {word: found for word, found in zip(words, ranked, strict=True) if found}


def _share_of_postings(words: Sequence[str], index: Index) -> float:
    held = index.terms.keys() & index.analyzer.terms(" ".join(words))
    return float(
        index.document_frequency[[index.terms[term] for term in held]].sum() / index.counts.nnz
    )


def is_run(lexicon: Lexicons | None) -> TypeGuard[Path]:
    return isinstance(lexicon, Path) and lexicon.is_dir()


def run_languages(lexicon: Lexicons) -> tuple[str | None, str | None]:
    """The source and the target of a run, or of its `lexicon.tsv`. Other files state none."""
    run = open_run(lexicon) if is_run(lexicon) else None
    if not run and isinstance(lexicon, Path) and lexicon.resolve().name == "lexicon.tsv":
        from gri.runs.run import run_beside

        run = run_beside(lexicon, "lexicon.tsv")
    source, target = run.languages if run else (None, None)
    return source and base_language(source), target and base_language(target)


class Direction(NamedTuple):
    queries: str | None
    documents: str | None
    reverse: bool


def direction(lexicon: Lexicons | None, queries: str | None, documents: str | None) -> Direction:
    """The way through a run that these languages choose, and the run's for any that is None."""
    forward = run_languages(lexicon) if lexicon else (None, None)
    ways = []
    for reverse, own in enumerate((forward, forward[::-1])):
        stated = [(a, b) for a, b in zip((queries, documents), own, strict=True) if a and b]
        fits = [same_language(a, b) for a, b in stated if is_known(a) and is_known(b)]
        if all(fits):
            ways.append(
                (len(fits), Direction(queries or own[0], documents or own[1], bool(reverse)))
            )
    source, target = (each or "an unnamed language" for each in forward)
    if not ways:
        asked = {"the queries": queries, "the documents": documents}
        named = " and ".join(f"{name} are in {lang}" for name, lang in asked.items() if lang)
        cause = f"this translates {source} to {target}, but {named}"
        raise InputError(f"{cause}; see source_lang=, and lang= or the index's", str(lexicon))
    _, chosen = max(ways, key=lambda way: way[0])
    if chosen.reverse and isinstance(lexicon, Path) and not lexicon.is_dir():
        advice = f"for the other direction, give its run: lexicon={lexicon.parent}"
        raise InputError(f"this translates {source} to {target}; {advice}", lexicon)
    return chosen


def lexicon_checksum(path: Lexicons) -> str:
    """With its seconds, a run's metrics.json tells apart even two runs of one command."""
    return checksum(open_run(path).path / "metrics.json" if is_run(path) else path)


def is_worth_stemming(path: Path) -> bool:
    """Aligned links name a word's forms more surely than its affixes do."""
    model = open_run(path).translator.bilingual_model
    return not (model and model.links)


def run_affixes(path: Path, lang: str) -> list[str]:
    """The regular prefixes and suffixes of either language of a run."""
    from gri.clir.search.lexicons.affixes import regular_affixes

    languages = run_languages(path)
    if not any(knows := [bool(each and same_language(each, lang)) for each in languages]):
        named = " and ".join(each or "an unnamed language" for each in languages)
        raise InputError(f"morphology= needs a run that knows lang={lang}, not {named}", path)
    language = open_run(path).language("source" if knows[0] else "target")
    return regular_affixes(language.morphology.alternations)


def open_run(path: Path) -> "Run":
    from gri.runs.run import Run  # late, since a search through a file needs none of this

    return Run(path)
