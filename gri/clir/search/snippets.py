"""One query's hits for a person to read: the translation, and each text with its matches marked."""

from bisect import bisect
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import regex

from gri.clir.search.analysis import CHARACTER_MARK, Analyzer
from gri.clir.search.index import Index
from gri.clir.search.searcher import Search
from gri.clir.search.segmentation import UNSPACED
from gri.clir.search.translation import Word
from gri.core.printable import one_line
from gri.formats.spreadsheets import as_text
from gri.language.libraries import commonest_words
from gri.text.orthography import SINGLE_QUOTES
from gri.text.signs import LETTERS

if TYPE_CHECKING:
    from gri.induction.retrieval import Translator

MARK = "**"
_WIDTH = 300  # characters of a text: about three lines of a terminal
_LEAD = 40  # of those, before the first match
_LEAST_SHARE = 0.1  # of a word's best candidate; one below it is neither shown nor marked

_ADDED = 3  # terms that are named beside the lexicon's own translations
_LEAST_GLOSS, _SURE_GLOSS = 0.05, 0.25  # probabilities
_FUNCTION_WORDS = 40  # of a language, the commonest
_FUNCTION_SHARE, _FUNCTION_COUNT = 0.007, 50  # of a collection's words

_Span = tuple[int, int]


def format_hits(
    search: Search,
    index: Index,
    documents: Iterable[tuple[str, str]],
    glossing: "Translator | None" = None,
    forecast: str | None = None,
) -> str:
    """Rank, id, score and text, between tabs. All else is on lines that begin with `#`.

    `documents` is read only as far as the last hit. A hit that it lacks has no text.
    """
    names = [index.documents[number] for number in search.hits.documents]
    texts, terms = _texts(set(names), documents), _terms(search, index)
    lines = [f"# {_translation(word)}" for word in search.words]
    lines += [f"# {forecast}"] if forecast else []
    shown = [snippet(texts.get(name, ""), terms, index.analyzer) for name in names]
    glossed = glosses(shown, glossing) if glossing else [""] * len(names)
    hits = zip(names, search.hits.scores, shown, glossed, strict=True)
    for rank, (name, score, text, gloss) in enumerate(hits, 1):
        lines.append("\t".join([str(rank), as_text(name), f"{score:.4f}", as_text(text)]).rstrip())
        lines += [f"#   {gloss}"] if gloss else []
    return "".join(f"{line}\n" for line in lines) + ("" if names else "# no hits\n")


def snippet(text: str, terms: Collection[str], analyzer: Analyzer) -> str:
    """The stretch of a text with most matches, on one line.

    >>> snippet("Two cats,\\nand a dog.", {"cat", "dog"}, Analyzer())
    'Two **cats**, and a **dog**.'
    """
    text = one_line(text)
    spans = _matches(text, terms, analyzer)
    starts = [max(min(start - _LEAD, len(text) - _WIDTH), 0) for start, _ in spans]
    begins = [start for start, _ in spans]
    start = max(
        starts, key=lambda at: bisect(begins, at + _WIDTH) - bisect(begins, at - 1), default=0
    )
    end, pieces = start + _WIDTH, ["…" * (start > 0)]
    for left, right in spans:
        if start <= left < end:
            pieces += [text[start:left], MARK, text[left:right], MARK]
            start = right
    return "".join([*pieces, text[start:end], "…" * (max(start, end) < len(text))])


def glosses(snippets: Sequence[str], translator: "Translator") -> list[str]:
    """Word by word. A doubtful gloss has a question mark, and a word with none is in brackets."""
    tokenize = translator.space.source.vocabulary.normalizer.tokenize
    lines = [
        [
            (word, MARK * (n % 2))
            for n, part in enumerate(text.split(MARK))
            for word in tokenize(part)
        ]
        for text in snippets
    ]
    words = list(dict.fromkeys(word for line in lines for word, _ in line))
    glossed = {}
    for word, found in zip(words, translator.rank(words, 1) if words else (), strict=True):
        translation, score = found[0] if found else ("", 0)
        if not found or (translator.calibrated and score < _LEAST_GLOSS):
            glossed[word] = f"[{word}]"
        else:
            is_doubtful = translator.calibrated and score < _SURE_GLOSS
            glossed[word] = one_line(translation).replace(" ", ".") + "?" * is_doubtful
    return [" ".join(f"{mark}{glossed[word]}{mark}" for word, mark in line) for line in lines]


def _matches(text: str, terms: Collection[str], analyzer: Analyzer) -> list[_Span]:
    """In order, and merged where they touch, as bigrams do."""
    spans: list[_Span] = []
    for word in _word(analyzer.normalizer.signs.characters).finditer(text):
        for left, right in sorted(_matches_in(word[0], terms, analyzer)):
            left, right = word.start() + left, word.start() + right
            if spans and left <= spans[-1][1]:
                left, right = spans[-1][0], max(right, spans.pop()[1])
            spans.append((left, right))
    return spans


@cache
def _word(signs: str) -> regex.Pattern[str]:
    """With the signs that this orthography takes for letters."""
    own = regex.escape(signs.replace("'", SINGLE_QUOTES))
    inside = rf"[{LETTERS}\p{{Cf}}{own}]*"
    return regex.compile(rf"[{LETTERS}{own}](?<!\p{{M}}){inside}(?:['’]\p{{L}}{inside})*")


def _matches_in(word: str, terms: Collection[str], analyzer: Analyzer) -> list[_Span]:
    """A run with no spaces is a whole clause, of which only the terms are marked."""
    held = [term for term in analyzer.terms(word) + analyzer.characters(word) if term in terms]
    if not UNSPACED.search(word):
        has_clitic = len(analyzer.terms(word)) > 1  # the s of one possessive is not another's
        return [(0, len(word))] if any(len(term) > has_clitic for term in held) else []
    patterns = {regex.escape(term.removeprefix(CHARACTER_MARK)) for term in held}
    return [found.span() for each in patterns for found in regex.finditer(each, word, regex.I)]


def _terms(search: Search, index: Index) -> set[str]:
    spellings = list(index.terms)
    terms = {
        spellings[term]
        for concept in search.query
        for term, probability in concept
        if probability >= _LEAST_SHARE * max(p for _, p in concept)
    }
    shown = (target for word in search.words for target, _ in _shown(word))
    terms = terms.intersection(index.terms_of(" ".join(shown))) if search.words else terms
    return terms - _function_terms(terms, index) or terms


def _function_terms(terms: Collection[str], index: Index) -> set[str]:
    """By a list of the language's commonest words or, failing that, by the collection."""
    if listed := commonest_words(index.analyzer.lang, _FUNCTION_WORDS):
        return set(index.terms_of(" ".join(listed)))
    least = max(_FUNCTION_SHARE * index.size, _FUNCTION_COUNT)
    return {term for term in terms if index.collection_frequency[index.terms[term]] > least}


def _shown(word: Word) -> list[tuple[str, float]]:
    return [each for each in word.candidates if each[1] >= _LEAST_SHARE * word.candidates[0][1]]


def _texts(names: set[str], documents: Iterable[tuple[str, str]]) -> dict[str, str]:
    return dict(islice((each for each in documents if each[0] in names), len(names)))


def _translation(word: Word) -> str:
    if not word.known:
        return f"{word.source} (not translated)"
    own = word.probabilities
    own = [each for each in own if each[1] >= _LEAST_SHARE * own[0][1]]
    added = [target for target, _ in _shown(word) if target not in dict(own)][:_ADDED]
    parts = ", ".join(f"{target} {p:.2f}" for target, p in own), ", ".join(added)
    also = f"{'; ' * bool(own)}from the documents: {parts[1]}" if added else ""
    return f"{word.source} → {parts[0]}{also}"
