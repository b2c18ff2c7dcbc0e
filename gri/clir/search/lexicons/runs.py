"""A run as the lexicon. It ranks each query word as it comes, and so unseen forms too."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gri.clir.search.index import Index
from gri.clir.search.lexicons.files import Candidates
from gri.clir.search.translation import QueryTranslator, Word
from gri.core.cache import cached
from gri.core.errors import InputError
from gri.core.files import checksum, write_text
from gri.core.release import VERSION

if TYPE_CHECKING:
    from gri.runs.run import Run

_LONGEST_PHRASE = 6  # words; a glossary's longer entries are sentences


class RunQueryTranslator(QueryTranslator):
    """Its entries are the words that it has ranked so far."""

    def __init__(
        self,
        path: Path,
        lang: str | None = None,
        normalization: int = 2,
        scores: str | None = None,
    ) -> None:
        run = open_run(path)
        self._translator = run.translator
        self.knowledge, self.rejected = _knowledge(run.translator), run.verdicts.rejected
        self.space = run.translator.space
        self._vocabulary = self.space.source.vocabulary
        self._ranked: dict[str, Candidates] = {}
        self._asked: dict[str, int] = {}  # how many candidates each word was ranked for
        probabilities = scores == "probabilities" if scores else run.calibrated
        lang = lang or self._vocabulary.normalizer.language
        super().__init__(self._ranked, True, lang, path, normalization, probabilities)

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
        return super().translate(text, index, candidates)

    def seed_phrases(self, text: str) -> list[Word]:
        """The text's phrases whose translations the run was given."""
        words, seeds = self._normalizer.tokenize(text), self.knowledge and self.knowledge.seeds
        ends = combinations(range(len(words) + 1), 2)
        phrases = (" ".join(words[a:b]) for a, b in ends if 1 < b - a <= _LONGEST_PHRASE)
        return [
            Word(phrase, [(target, 1 / len(given)) for target in given], True, 1.0)
            for phrase in phrases
            if (given := seeds and seeds.get(phrase))
        ]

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

    def _needs_ranking(self, word: str, index: Index) -> bool:
        """An unseen word that the documents hold is a name. An unseen compound goes by parts."""
        if word.isdigit():
            return False
        if self._vocabulary.find(word) is not None:
            return True
        return self._normalizer.split(word) == [word] and not index.documents_with(word)

    def _rank(self, words: Sequence[str], candidates: int) -> None:
        ranked = self._translator.rank(words, candidates) if words else []
        self._ranked |= {word: found for word, found in zip(words, ranked, strict=True) if found}


def run_languages(path: Path) -> list[str | None]:
    """Those of its source and its target."""
    space = open_run(path).translator.space
    return [side.vocabulary.normalizer.language for side in (space.source, space.target)]


def run_affixes(path: Path, lang: str) -> list[str]:
    """The regular prefixes and suffixes of either language of a run."""
    from gri.clir.search.lexicons.affixes import learn_morphology, regular_affixes

    if lang not in (languages := run_languages(path)):
        named = " and ".join(each or "an unnamed language" for each in languages)
        raise InputError(f"morphology= needs a run that knows lang={lang}, not {named}", path)
    translator, is_source = open_run(path).translator, lang == languages[0]
    if is_source and (knowledge := _knowledge(translator)) and knowledge.meanings:
        return regular_affixes(knowledge.meanings.source.morphology)
    side = translator.space.source if is_source else translator.space.target

    def learn(folder: Path) -> None:
        affixes = regular_affixes(learn_morphology(side.vocabulary.normalized, side.array))
        write_text(folder / "affixes.json", json.dumps(affixes))

    # With its seconds, metrics.json tells apart even two runs of one command.
    entry = cached("affixes", [VERSION, checksum(path / "metrics.json"), lang], learn)
    return json.loads((entry / "affixes.json").read_bytes())


def open_run(path: Path) -> "Run":
    from gri.runs.run import Run  # late, since a search through a file needs none of this

    return Run(path)


def _knowledge(translator: object) -> Any:
    """What a reranked run knows of spelling and morphology. Another run has None."""
    shortlister = getattr(translator, "shortlister", None)
    return shortlister and shortlister.knowledge
