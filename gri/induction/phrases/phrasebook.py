"""What a translator knows of phrases, and its answers to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from gri.core.arrays import open_fields, open_folder, save_fields, save_folder
from gri.core.threads import spans
from gri.data.embeddings import Collocations, Embeddings
from gri.induction.knowledge.tables import Knowledge
from gri.induction.phrases import whole
from gri.induction.phrases.choice import Example, Features, Weights, adapted, logits, shares
from gri.induction.phrases.composition import Composer
from gri.induction.phrases.expansions import Expansions, word_features
from gri.induction.phrases.parts import Cutter, Rank
from gri.induction.phrases.senses import PhraseVectors, Sense
from gri.induction.phrases.side import Side
from gri.induction.phrases.weights import OF_PHRASE, OF_WORD
from gri.induction.retrieval import Candidates
from gri.induction.space import is_phrase

FORMAT_VERSION = 1
LONGEST_PHRASE = 12  # words; anything longer is a sentence
BATCH = 64  # phrases whose likeness to every target is held at once
ORDER_EXAMPLES = 400  # of the commonest pairs of words show whether translation swaps them
SEED_EXAMPLES = 500  # phrases among the seeds at most, evenly spread, adjust the weights
STIFFNESS = 5  # of the weights: some dozens of seeds move them, and a few do not
LEAST_EXPANSION = 0.01  # a less probable phrase is not listed for a word
MOST_GUESSED = 0.999  # a probability of 1 marks a seed


@dataclass(frozen=True)
class Phrasebook:
    knowledge: Knowledge
    source: Side
    target: Side
    vectors: PhraseVectors | None = None
    expansions: Expansions | None = None
    same_order: float = 1  # the log odds that two words' translations keep their order
    of_phrase: Weights = field(default_factory=OF_PHRASE.copy)
    of_word: Weights = field(default_factory=OF_WORD.copy)

    @classmethod
    def fit(cls, knowledge: Knowledge, trained: tuple[Embeddings, Embeddings], rank: Rank) -> Self:
        """`rank` translates words."""
        book = cls.of(knowledge, trained[0].collocations, trained[1].collocations)
        if (meanings := knowledge.meanings) and all(side.usage for side in trained):
            vectors = PhraseVectors.of(meanings, (book.source, book.target), trained)
            expansions = Expansions.of(book.target, meanings, book.of_word)
            book = replace(book, vectors=vectors, expansions=expansions)
        book = replace(book, same_order=book._same_order(rank))
        phrases = [word for word in knowledge.seeds if is_phrase(word, book.source.vocabulary)]
        chosen = phrases[:: len(phrases) // SEED_EXAMPLES + 1]
        examples = book.examples({phrase: knowledge.seeds[phrase] for phrase in chosen}, rank)
        return replace(book, of_phrase=adapted(book.of_phrase, examples, STIFFNESS))

    @classmethod
    def of(
        cls,
        knowledge: Knowledge,
        source: Collocations | None = None,
        target: Collocations | None = None,
    ) -> Self:
        """With no corpus it translates word by word, and knows no phrase but the seeds."""
        ours, theirs = knowledge.space.source.vocabulary, knowledge.space.target.vocabulary
        return cls(
            knowledge,
            Side(ours, source or Collocations.unknown(len(ours))),
            Side(theirs, target or Collocations.unknown(len(theirs))),
        )

    @cached_property
    def source_phrases(self) -> list[tuple[str, int]]:
        """The source corpus's fixed phrases and their counts, the commonest first."""
        rows, counts = self.source.terms()
        texts = (" ".join(self.source.words_at(line)) for line in rows.tolist())
        return list(zip(texts, counts.tolist(), strict=True))

    def translate(self, phrases: Sequence[str], k: int, rank: Rank) -> list[Candidates]:
        """None for a phrase with a word that cannot be translated."""
        ranked = []
        for texts, features in self._candidates(phrases, rank):
            merged = dict.fromkeys(texts, 0.0)  # without spaces, two candidates may read the same
            if texts:
                scores = shares(logits(features, self.of_phrase)).tolist()
                for text, score in zip(texts, scores, strict=True):
                    merged[text] = min(merged[text] + score, MOST_GUESSED)
            ranked.append(sorted(merged.items(), key=lambda each: -each[1])[:k])
        return ranked

    def examples(self, translations: Mapping[str, Sequence[str]], rank: Rank) -> list[Example]:
        """The candidates of each phrase that has any, and which of them are right."""
        normalize = self.target.vocabulary.normalizer.each
        found = zip(self._candidates([*translations], rank), translations.values(), strict=True)
        return [
            Example(features, np.isin(normalize(texts), normalize(answers)))
            for (texts, features), answers in found
            if texts
        ]

    def expand(
        self, anchors: np.ndarray, probabilities: np.ndarray, senses: np.ndarray
    ) -> Iterator[tuple[int, str, float]]:
        """Phrases for words, from the rows of their best translations, or -1, and their vectors.

        Each is given with the place of its word, and its probability.
        """
        if not (self.expansions and self.vectors and len(self.vectors.targets)):
            return
        places, odds = self.expansions.around(anchors)
        features = word_features(places, probabilities, senses, self.vectors)
        odds = odds * np.exp(logits(features, self.of_word))
        chances = odds / (1 + odds.sum(axis=1, keepdims=True))
        likely = chances >= LEAST_EXPANSION
        collocations = self.target.collocations
        rows = collocations.sequences.rows(collocations.fixed[places[likely]]).tolist()
        texts = (self.target.text(self.target.words_at(line)) for line in rows)
        yield from zip(np.nonzero(likely)[0].tolist(), texts, chances[likely].tolist(), strict=True)

    def _candidates(
        self, phrases: Sequence[str], rank: Rank
    ) -> Iterator[tuple[list[str], Features]]:
        composer, meanings = self._composer, self.knowledge.meanings
        words = [self.source.words_of(phrase) for phrase in phrases]
        words = [each if len(each) <= LONGEST_PHRASE else [] for each in words]
        all_parts = self._cutter.parts(words, rank)
        for span in spans(len(phrases), BATCH):
            senses: list[Sense | None] = [None] * len(words[span])
            if self.vectors and meanings:
                senses = self.vectors.senses(words[span], self.source, meanings)
            for parts, sense in zip(all_parts[span], senses, strict=True):
                if not parts:
                    yield [], {}
                    continue
                found = whole.candidates_of(parts, sense, composer)
                features = whole.features_of(
                    found, parts, sense, composer, meanings, self.same_order
                )
                yield [*map(self.target.text, found)], features

    def _same_order(self, rank: Rank) -> float:
        """From which order of its words' translations the target corpus has more often."""
        rows, _ = self.source.terms()
        pairs = rows[(rows >= 0).sum(axis=1) == 2][:ORDER_EXAMPLES, -2:]
        ranked = rank(self.source.words_at(pairs.ravel().tolist()), 1)
        rows = self.target.rows_of([best[0][0] if best else "" for best in ranked]).reshape(-1, 2)
        sequences = self.target.collocations.sequences
        same, swapped = (sequences.count(sequences.find(each)) for each in (rows, rows[:, ::-1]))
        return float(np.log((2 + (same > swapped).sum()) / (1 + (swapped > same).sum())))

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.knowledge, self.source)

    @cached_property
    def _composer(self) -> Composer:
        return Composer(self.target)

    def save(self, folder: Path) -> None:
        self.source.collocations.save(folder / "source")
        self.target.collocations.save(folder / "target")
        if self.vectors:
            save_fields(folder / "vectors", FORMAT_VERSION, self.vectors)
            save_fields(folder / "expansions", FORMAT_VERSION, self.expansions)
        learnt = {name: getattr(self, name) for name in ("same_order", "of_phrase", "of_word")}
        save_folder(folder, FORMAT_VERSION, learnt=learnt, has_vectors=bool(self.vectors))

    @classmethod
    def open(cls, folder: Path, knowledge: Knowledge) -> Self:
        stored = open_folder(folder, FORMAT_VERSION)
        sides = (Collocations.open(folder / side) for side in ("source", "target"))
        book = replace(cls.of(knowledge, *sides), **stored["learnt"])
        if not stored["has_vectors"]:
            return book
        vectors = open_fields(folder / "vectors", FORMAT_VERSION, PhraseVectors)
        expansions = open_fields(folder / "expansions", FORMAT_VERSION, Expansions)
        return replace(book, vectors=vectors, expansions=expansions)
