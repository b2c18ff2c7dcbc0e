"""Each word's candidate translations, and the features by which they are judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist
from scipy.special import softmax
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.neighbors import nearest
from gri.geometry.normalize import unit
from gri.induction.encoder import EncodedTargets
from gri.induction.endings import Endings
from gri.induction.precedents import Found, Pair, Precedents
from gri.induction.relatives import Relatives
from gri.induction.space import SharedSpace
from gri.induction.transliteration.letters import romanize
from gri.induction.transliteration.spelling import Spellings
from gri.induction.transliteration.transliterator import Readings, Transliterator
from gri.text.tokens import normalize

BY_VECTOR, BY_SPELLING, BY_ENCODER = 32, 16, 8  # candidates
FORMS = 5  # other forms of a word that are looked at
WIDTH = 80  # candidates from the vocabulary, in all
COINED = 2  # candidates from outside it: the word transliterated, and the word as it is
RARITY, COMMON_WORDS = 0.12, 10_000  # of `_penalty`
RARE_LETTER = 1e-3  # a letter in fewer of a language's words is not of its alphabet
_VOWELS = str.maketrans("", "", "aeiouyh'")

Features = dict[str, np.ndarray]  # each (words, candidates), or (words, 1). A name is group/clue.


@dataclass(frozen=True)
class Shortlist:
    words: Sequence[str]
    candidates: np.ndarray  # (n, k) strings
    real: np.ndarray  # (n, k), false for the places that are left over
    features: Features

    def table(self, names: Sequence[str]) -> np.ndarray:
        """A row for each real candidate, and a column for each name."""
        columns = np.empty((len(names), self.real.sum()), dtype=np.float32)
        for column, name in zip(columns, names, strict=True):
            column[:] = np.broadcast_to(self.features[name], self.real.shape)[self.real]
        return columns.T


class Shortlister:
    """Draws candidates from the vectors, from spelling and from the translations of like words."""

    def __init__(
        self,
        space: SharedSpace,
        spellings: Spellings,
        transliterator: Transliterator,
        pairs: Sequence[Pair],
        encoded: EncodedTargets | None = None,
    ) -> None:
        self.encoded = encoded
        self.space, self.spellings, self.transliterator = space, spellings, transliterator
        self.pairs, self.precedents = pairs, Precedents(pairs, space)
        targets = space.target.vocabulary.words
        self._targets = np.array(targets, dtype=object)
        self._romanized = np.array(spellings.romanized, dtype=object)
        self._consonants = np.array([_consonants(word) for word in self._romanized], dtype=object)
        self._source_relatives = Relatives(space.source.vocabulary.words)
        self._forms, self._penalty = _forms(space.target), _penalty(space)
        known = list(zip(self.precedents.words, self.precedents.targets.tolist(), strict=True))
        self._endings = {size: Endings(known, targets, size) for size in (1, 3)}

    def __call__(self, words: Sequence[str]) -> Shortlist:
        vectors, has_vector = self.space.embed(words)
        family = self._family_vectors(words, vectors)
        readings = self.transliterator.read(words)
        found = self.precedents.find(words, family)
        spelt = self.transliterator.spell(readings)

        near = nearest(family, self.space.target.matrix, BY_VECTOR, self._penalty / 2)[1].numpy()
        near[~family.any(dim=1).numpy()] = -1
        alike = self.spellings.search(readings, self.transliterator.chunks, BY_SPELLING)
        given = np.where(found.chances > 0, found.targets, -1)
        copies = [normalize(word) for word in words]
        coined = np.array([spelt, copies], dtype=object).T
        listed = np.array([[_row(self.space.target, word) for word in pair] for pair in coined])
        heads = np.hstack([given[:, :4], near[:, :3], alike[:, :2]])
        forms = np.where(heads[..., None] < 0, -1, self._forms[heads]).reshape(len(words), -1)
        encoded = self.encoded.csls(words) if self.encoded else torch.empty(len(words), 0)
        suggested = encoded.topk(min(BY_ENCODER, encoded.shape[1])).indices.numpy()
        rows = _distinct(np.hstack([listed, near, alike, suggested, given, forms]))[:, :WIDTH]

        fresh = (listed < 0) & np.vectorize(self._target_letters.issuperset)(coined)
        fresh &= coined != ""
        fresh[:, 0] &= coined[:, 0] != coined[:, 1]
        real = np.hstack([rows >= 0, fresh])
        real &= (has_vector.numpy() | [self._is_readable(word) for word in copies])[:, None]
        rows = rows.clip(0)
        candidates = np.hstack([self._targets[rows], coined])

        keys = self.space.target.matrix[rows]
        inside = self._meaning(vectors, family, keys, rows, real[:, :-COINED])
        inside |= self._precedence(words, family, found, keys, rows)
        inside |= self._frequency(words, rows)
        if self.encoded:
            inside |= _encoder_features(encoded.numpy(), rows)
        features = {name: _padded(values) for name, values in inside.items()}
        features |= self._spelling(words, spelt, readings, rows, coined)
        features["word/has_vector"] = has_vector.numpy()[:, None]
        features["spelling/copied"] = candidates == coined[:, 1:]
        for name in _COMPARED:
            best = np.where(real, features[name], features[name].min(1, keepdims=True)).max(1)
            features[f"{name}_margin"] = features[name] - best[:, None]
        return Shortlist(words, candidates, real, features)

    def _family_vectors(self, words: Sequence[str], vectors: Tensor) -> Tensor:
        """Each word's vector pooled with those of its other forms, as a rare form's is noisy."""
        rows, kinship = map(torch.from_numpy, self._source_relatives.find(words, 2 * FORMS))
        theirs = self.space.source.matrix[rows]
        cosines = torch.einsum("nrd,nd->nr", theirs, vectors).clamp(min=0)
        weights = kinship**4 * torch.where(vectors.any(1, True), cosines, 1)
        return unit(vectors + torch.einsum("nr,nrd->nd", weights, theirs))

    def _meaning(
        self, vectors: Tensor, family: Tensor, keys: Tensor, rows: np.ndarray, real: np.ndarray
    ) -> Features:
        own, pooled = (keys @ torch.stack([vectors, family], dim=2)).numpy().transpose(2, 0, 1)
        hubness = self.space.hubness.numpy()[rows]
        csls = np.where(real, 2 * pooled - self._penalty.numpy()[rows], -1)
        shares = softmax(12 * csls, axis=1)
        center = unit(torch.einsum("nk,nkd->nd", torch.from_numpy(shares), keys))
        kin = (self._forms[rows][..., None] == rows[:, None, None, : 8 + COINED]).any(axis=2)
        return {
            "vectors/cosine": own,
            "vectors/csls": 2 * own - hubness,
            "vectors/family_csls": csls,
            "vectors/rank": np.log1p((-csls).argsort(axis=1).argsort(axis=1)),
            "vectors/centrality": torch.einsum("nkd,nd->nk", keys, center).numpy(),
            "vectors/forms_share": np.sqrt((kin * shares[:, None, : 8 + COINED]).sum(axis=2)),
        }

    def _precedence(
        self, words: Sequence[str], family: Tensor, found: Found, keys: Tensor, rows: np.ndarray
    ) -> Features:
        translations = self.space.target.matrix[found.targets]
        likeness = (keys @ translations.mT).numpy()  # (words, candidates, precedents)
        same = rows[..., None] == found.targets[:, None]
        kin = (self._forms[found.targets][:, None] == rows[..., None, None]).any(axis=3)
        by_stem = found.chances * found.kinship**2
        by_meaning = found.chances * found.cosines.clip(0) ** 2
        by_both = by_stem * found.cosines.clip(0)
        features = {"precedents/claims": np.log1p(self.precedents.claims(words, rows))}
        for name, weights in ("stem", by_stem), ("meaning", by_meaning), ("both", by_both):
            weights = weights[:, None]
            features |= {
                f"precedents/{name}": weights.max(axis=2),
                f"precedents/{name}_same": (weights * same).max(axis=2),
                f"precedents/{name}_form": (weights * kin).max(axis=2),
                f"precedents/{name}_near": (weights * likeness).max(axis=2),
            }
        features["precedents/votes"] = np.sqrt(((by_both + by_meaning)[:, None] * same).sum(axis=2))
        # What the map gets wrong for the precedents, it is likely to get wrong for the word.
        weights = torch.from_numpy(by_meaning**2 + by_both**2)
        weights /= weights.sum(dim=1, keepdim=True) + 0.3
        corrected = unit(family + torch.einsum("np,npd->nd", weights, translations - found.vectors))
        cosines = torch.einsum("nkd,nd->nk", keys, corrected).numpy()
        features["precedents/corrected"] = 2 * cosines - self._penalty.numpy()[rows]
        for size, endings in self._endings.items():
            features[f"endings/last_{size}"] = endings.agreement(words, rows)
        return features

    def _frequency(self, words: Sequence[str], rows: np.ndarray) -> Features:
        own = np.array([[_row(self.space.source, word)] for word in words])
        source = np.log(np.where(own < 0, len(self.space.source.vocabulary), own) + 100)
        target = np.log(rows + 100)
        forms = self._forms[rows]
        commonest = np.where(forms < 0, rows[..., None], forms).min(axis=2)
        return {
            "word/rank": source,
            "word/unseen": own < 0,
            "frequency/rank": target,
            "frequency/gap": np.abs(target - source),
            "frequency/among_forms": target - np.log(commonest + 100),
        }

    def _spelling(
        self,
        words: Sequence[str],
        spelt: Sequence[str],
        readings: Readings,
        rows: np.ndarray,
        coined: np.ndarray,
    ) -> Features:
        chunks = self.transliterator.chunks
        outside = np.vectorize(romanize, [object])(coined)
        new = [self.spellings.score_new(readings, chunks, each)[:, None] for each in outside.T]
        scores = np.hstack([self.spellings.score(readings, chunks, rows), *new])
        chance, odds, stem_odds = scores.transpose(2, 0, 1)
        romanized = np.hstack([self._romanized[rows], outside])
        consonants = np.hstack(
            [self._consonants[rows], np.vectorize(_consonants, [object])(outside)]
        )
        lengths = np.hstack([self.spellings.lengths[rows], np.vectorize(len)(outside)]) + 1
        letters = np.diff(readings.starts)[:, None]
        return {
            "word/length": np.log(letters),
            "frequency/length": np.log(lengths),
            "frequency/length_gap": np.abs(np.log(lengths / letters)),
            "spelling/chance": chance.clip(-25),
            "spelling/chance_per_letter": (chance / letters).clip(-4),
            "spelling/odds": odds.clip(-8),
            "spelling/stem_odds": stem_odds,
            "spelling/stem_odds_per_letter": stem_odds / lengths,
            "spelling/edits": _similarity(spelt, romanized),
            "spelling/romanized_edits": _similarity([*map(romanize, words)], romanized),
            "spelling/consonant_edits": _similarity([*map(_consonants, spelt)], consonants),
            "spelling/coined": np.arange(romanized.shape[1])[None] >= rows.shape[1],
        }

    def _is_readable(self, word: str) -> bool:
        """One word, mostly in letters that the source language has."""
        known = sum(letter in self._source_letters for letter in word)
        return len(word.split()) == 1 and 2 * known > len(word)

    @cached_property
    def _source_letters(self) -> set[str]:
        return _alphabet(self.space.source)

    @cached_property
    def _target_letters(self) -> set[str]:
        return _alphabet(self.space.target)


_COMPARED = (
    "vectors/csls",
    "vectors/family_csls",
    "precedents/corrected",
    "precedents/both_same",
    "spelling/chance",
    "spelling/odds",
    "spelling/stem_odds",
    "spelling/edits",
)


def _encoder_features(csls: np.ndarray, rows: np.ndarray) -> Features:
    """`csls` covers only the most frequent target words."""
    known = rows < csls.shape[1]
    scores = np.take_along_axis(csls, rows * known, axis=1)
    return {
        "encoder/known": known,
        "encoder/csls": scores * known,
        "encoder/margin": (scores - csls.max(axis=1, keepdims=True)) * known,
    }


def _penalty(space: SharedSpace) -> Tensor:
    """CSLS's hubness, and more for a rare word: there are so many that some are near by chance."""
    return space.hubness + RARITY * torch.log1p(torch.arange(len(space.hubness)) / COMMON_WORDS)


def _forms(target: Vectors) -> np.ndarray:
    """The rows (words, FORMS) of the words that are spelt and used most like each; else -1."""
    words, matrix = target.vocabulary.words, target.matrix
    relatives, blocks = Relatives(words), []
    for start in range(0, len(words), 2048):
        block = slice(start, start + 2048)
        rows, kinship = relatives.find(words[block], 2 * FORMS)
        cosines = torch.einsum("nrd,nd->nr", matrix[rows], matrix[block]).numpy()
        closeness = (
            (kinship > 0.6) * (cosines > 0.2) * (kinship + cosines - np.log1p(rows) / 20 + 1)
        )
        best = (-closeness).argsort(axis=1, kind="stable")[:, :FORMS]
        blocks.append(np.take_along_axis(np.where(closeness > 0, rows, -1), best, axis=1))
    return np.vstack(blocks)


def _distinct(rows: np.ndarray) -> np.ndarray:
    """Each line's distinct rows in their order, and then -1.

    >>> _distinct(np.array([[7, -1, 3, 7, 5]]))
    array([[ 7,  3,  5, -1, -1]])
    """
    order = rows.argsort(axis=1, kind="stable")
    ascending = np.take_along_axis(rows, order, axis=1)
    ascending[:, 1:][ascending[:, 1:] == ascending[:, :-1]] = -1
    np.put_along_axis(rows := np.empty_like(rows), order, ascending, axis=1)
    return np.take_along_axis(rows, (rows < 0).argsort(axis=1, kind="stable"), axis=1)


def _padded(values: np.ndarray) -> np.ndarray:
    """A coined candidate has no vector and no history: it gets 0."""
    if values.shape[1] == 1:
        return values
    return np.hstack([values, np.zeros((len(values), COINED), dtype=values.dtype)])


def _similarity(words: Sequence[str], candidates: np.ndarray) -> np.ndarray:
    repeated = np.array(words, dtype=object).repeat(candidates.shape[1])
    found = cpdist(repeated, candidates.ravel(), scorer=Indel.normalized_similarity)
    return found.reshape(candidates.shape)


def _consonants(romanized: str) -> str:
    return romanized.translate(_VOWELS)


def _row(vectors: Vectors, word: str) -> int:
    row = vectors.vocabulary.find(word)
    return -1 if row is None else row


def _alphabet(vectors: Vectors) -> set[str]:
    counts = Counter(letter for word in vectors.vocabulary for letter in set(normalize(word)))
    return {letter for letter, n in counts.items() if n >= RARE_LETTER * len(vectors.vocabulary)}
