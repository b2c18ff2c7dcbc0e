"""What can be known about a query with no reference translation and no judgments."""

from collections.abc import Callable, Collection
from functools import cache, partial
from statistics import fmean

import numpy as np
from scipy import sparse
from scipy.special import kl_div

from gri.clir.forecast.back_translation import BackTranslator
from gri.clir.forecast.relevance import CUTOFF, cluster_precision, lead, reciprocal_rank
from gri.clir.forecast.sampling import agreement
from gri.clir.search.bm25 import BM25, Concept, Hits, Query
from gri.clir.search.index import Index
from gri.clir.search.searcher import Search, Searcher
from gri.clir.search.translation import Word, pass_through

DESCRIPTIONS = {
    "confidence": "the lexicon's mean confidence in the query's words",
    "trusted_idf": "the idf of the translations, summed with their confidence as weights",
    "found": "the share of words whose translation is in some document",
    "length": "the logarithm of the number of words",
    "mean_idf": "the mean idf of the query's terms",
    "max_idf": "their highest idf",
    "scq": "their mean similarity to the collection, (1 + ln count) × idf",
    "nqc": "NQC: the spread of the top 100 scores",
    "wig": "WIG: how far the top 5 scores stand above the collection's",
    "smv": "SMV: the magnitude and variance of the top 100 scores",
    "clarity": "Clarity: how far the top 10 documents' language is from the collection's",
    "nqc_feedback": "NQC after feedback",
    "wig_feedback": "WIG after feedback",
    "smv_feedback": "SMV after feedback",
    "clarity_feedback": "Clarity after feedback",
    "gap": "the log ratio of the top 5 scores to the 31st",
    "autocorrelation": "how far similar documents in the top 100 have similar scores",
    "stability": "the rank-biased overlap of the rankings before and after feedback",
    "association": "how much more often the query's terms occur together than independent ones",
    "topicality": "the highest mean cosine between the documents that hold one query term",
    "matched_topicality": "that cosine, averaged over the terms by their part in the top 10 scores",
    "lead": "the logarithm of how far the best score is above the fifth",
    "reciprocal_rank": "the expected one, if one document is relevant and scores are its log odds",
    "cluster_precision": "the average precision, if a top document and its nearest are relevant",
    "agreement": "the share of sampled translations whose best document is in the top 10",
    "round_trip": "how near the top each word comes back, when its translation is translated back",
    "matched": "the share of the query's letters in words that one top document holds, translated",
    "attested": "the share of its letters in words that the lexicon or the documents have",
    "margin": "the log ratio of the best score to the second",
    "presence": "the share of the query's words, weighed by squared idf, that one top document has",
}
USUAL = "nqc", "wig", "smv", "clarity"

_POOL = 100  # top documents for NQC, SMV and autocorrelation, as is usual for NQC
_HEAD = 5  # top documents for WIG, as in Zhou and Croft, and for the gap
_TAIL = 30  # the rank that the gap reaches down to, and a term's documents for topicality
_CLARITY_DEPTH = 10  # the documents that feedback reads by default
_NEIGHBORS = 5  # of a document, for autocorrelation
_DOCUMENT_SHARE = 0.6  # of a document's smoothed language model, as in Cronen-Townsend et al.
_PERSISTENCE = 0.9  # gives the top 10 ranks 86% of the rank-biased overlap
_OVERLAP_DEPTH = 50  # deeper ranks would weigh under 1%
_FLAT = 1e-4  # scores that deviate less are equal but for float32's rounding


def predictors(
    searcher: Searcher,
    text: str,
    search: Search,
    back: BackTranslator | None = None,
    names: Collection[str] = DESCRIPTIONS,
) -> dict[str, float]:
    """A value for each of `names`, and no work for the others; all 0 if nothing was found."""
    if not len(search.hits.documents):
        return dict.fromkeys(names, 0.0)
    bm25, query, words = searcher.bm25, search.query, query_words(searcher, text, search)
    expanded = cache(lambda: searcher.expanded(query))
    before, after = bm25.search(query, _POOL), cache(lambda: bm25.search(expanded(), _POOL))
    delivered, top = (
        after() if searcher.ranking.feedback else before,
        search.hits.documents[:CUTOFF],
    )
    tail = delivered.scores[_TAIL] if len(delivered.scores) > _TAIL else 0
    topicality = cache(lambda: [_topicality(bm25, concept) for concept in query])
    unexpanded = cache(lambda: _from_ranking(bm25, query, before))
    fed_back = cache(lambda: _from_ranking(bm25, expanded(), after()))

    def matched_topicality() -> float:
        parts = np.array([bm25.scores({concept: n})[top].sum() for concept, n in query.items()])
        return parts @ topicality() / max(parts.sum(), _FLAT)

    def round_trip() -> float:
        returned = [t.score for t in back.round_trips(words)] if back else None
        return fmean(returned or [word.confidence for word in words])

    slow: dict[str, Callable[[], float]] = {
        **{name: partial(lambda key: unexpanded()[key], name) for name in USUAL},
        **{f"{name}_feedback": partial(lambda key: fed_back()[key], name) for name in USUAL},
        "gap": lambda: np.log1p(delivered.scores[:_HEAD].mean()) - np.log1p(tail),
        "autocorrelation": lambda: autocorrelation(
            _cosines(bm25, delivered.documents), delivered.scores
        ),
        "stability": lambda: rank_biased_overlap(before.documents, after().documents),
        "association": lambda: _association(bm25, query),
        "topicality": lambda: max(topicality()),
        "matched_topicality": matched_topicality,
        "lead": lambda: lead(before.scores),
        "margin": lambda: np.log(before.scores[0] / before.scores[:2][-1]),
        "presence": lambda: _presence(bm25, query, top),
        "reciprocal_rank": lambda: reciprocal_rank(before, search.hits),
        "cluster_precision": lambda: cluster_precision(bm25, before, search.hits),
        "agreement": lambda: agreement(bm25, query, search.hits),
        "round_trip": round_trip,
        "matched": lambda: _matched(bm25.index, words, top),
    }
    quick = _from_lexicon(bm25, words) | _from_terms(bm25, query)
    return {name: float(quick[name] if name in quick else slow[name]()) for name in names}


def query_words(searcher: Searcher, text: str, search: Search) -> list[Word]:
    """The words as translated or, where there was no lexicon, as they passed through."""
    index = searcher.index
    return search.words or [pass_through(word, index) for word in index.analyzer.words(text)]


def most_doubtful(words: list[Word]) -> Word:
    """The word that the lexicon is least sure of. Of equals, the longest: it says most."""
    return min(words, key=lambda word: (word.confidence, -len(word.source)))


def nqc(scores: np.ndarray, collection_score: float) -> float:
    """Normalised query commitment (Shtok, Kurland and Carmel)."""
    return float(scores[:_POOL].std() / collection_score)


def wig(scores: np.ndarray, collection_score: float, length: float) -> float:
    """Weighted information gain (Zhou and Croft)."""
    return float((scores[:_HEAD].mean() - collection_score) / np.sqrt(length))


def smv(scores: np.ndarray, collection_score: float) -> float:
    """Score magnitude and variance (Tao and Wu)."""
    top = scores[:_POOL]
    return float((top * np.abs(np.log(top / top.mean()))).mean() / collection_score)


def clarity(index: Index, documents: np.ndarray, scores: np.ndarray) -> float:
    """The divergence, in bits, of the documents' language model from the collection's."""
    rows = index.by_document[documents]
    weights = np.repeat(scores / scores.sum() / index.lengths[documents], np.diff(rows.indptr))
    terms, place = np.unique(rows.indices, return_inverse=True)
    background = index.collection_frequency[terms] / index.size
    model = _DOCUMENT_SHARE * np.bincount(place, rows.data * weights)
    model += (1 - _DOCUMENT_SHARE) * background
    # Every term that these documents lack has the same ratio, so they add up in one step.
    absent = (1 - _DOCUMENT_SHARE) * (1 - background.sum()) * np.log2(1 - _DOCUMENT_SHARE)
    return float(model @ np.log2(model / background) + absent)


def autocorrelation(cosines: np.ndarray, scores: np.ndarray) -> float:
    """The correlation of documents' scores with those of their nearest neighbours (Diaz)."""
    floor = np.sort(cosines)[:, -min(_NEIGHBORS, len(scores)), None]
    weights = cosines * (cosines >= floor)
    smoothed = weights @ scores / np.maximum(weights.sum(1), 1e-9)
    if min(scores.std(), smoothed.std()) < _FLAT:
        return 0.0
    return float(np.corrcoef(scores, smoothed)[0, 1])


def rank_biased_overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Webber, Moffat and Zobel's measure, cut off at a fixed depth."""
    _, here, there = np.intersect1d(one, other, return_indices=True)
    shared = np.bincount(np.maximum(here, there), minlength=_OVERLAP_DEPTH).cumsum()
    depths = np.arange(_OVERLAP_DEPTH)
    return float((1 - _PERSISTENCE) * _PERSISTENCE**depths @ (shared[depths] / (depths + 1)))


def _from_lexicon(bm25: BM25, words: list[Word]) -> dict[str, float]:
    confidence = np.array([word.confidence for word in words])
    frequencies = np.array([bm25.index.documents_with(word.best) for word in words])
    return {
        "confidence": float(confidence.mean()),
        "trusted_idf": float(confidence @ (bm25.idf(frequencies) * (frequencies > 0))),
        "found": float((frequencies > 0).mean()),
        "length": float(np.log(len(words))),
        "attested": fmean([w.is_attested for w in words], [len(w.source) or 1 for w in words]),
    }


def _presence(bm25: BM25, query: Query, top: np.ndarray) -> float:
    """A question that the collection cannot answer mostly lacks its rarest word in every hit."""
    documents = _terms_of_each(bm25.index, top)
    held = [
        [max(p * (term in document) for term, p in concept) for document in documents]
        for concept in query
    ]
    shares = np.array(held) / [[max(p for _, p in concept)] for concept in query]
    idf = bm25.idf(np.array([bm25.document_frequency(concept) for concept in query]))
    return float(np.average(shares, 0, (idf * [*query.values()]) ** 2 + _FLAT).max())


def _matched(index: Index, words: list[Word], top: np.ndarray) -> float:
    """Letters stand in for the idf that the searcher's language does not have here."""
    documents, shares = _terms_of_each(index, top), np.zeros((len(words), len(top)))
    for share, word in zip(shares, words, strict=True):
        for target, probability in word.candidates:
            if terms := {index.terms.get(term) for term in index.analyzer.terms(target)}:
                share += [probability * (terms <= document) for document in documents]
    return float(np.average(shares, 0, [len(word.source) for word in words]).max())


def _terms_of_each(index: Index, documents: np.ndarray) -> list[set[int]]:
    rows = index.by_document[documents]
    return [set(terms.tolist()) for terms in np.split(rows.indices, rows.indptr[1:-1])]


def _from_terms(bm25: BM25, query: Query) -> dict[str, float]:
    idf = bm25.idf(np.array([bm25.document_frequency(concept) for concept in query]))
    counts = np.array([max(bm25.collection_frequency(concept), 1) for concept in query])
    scq = (1 + np.log(counts)) * idf
    return {"mean_idf": float(idf.mean()), "max_idf": float(idf.max()), "scq": float(scq.mean())}


def _from_ranking(bm25: BM25, query: Query, hits: Hits) -> dict[str, float]:
    documents, scores = hits
    collection_score = bm25.collection_score(query)
    return {
        "nqc": nqc(scores, collection_score),
        "wig": wig(scores, collection_score, sum(query.values())),
        "smv": smv(scores, collection_score),
        "clarity": clarity(bm25.index, documents[:_CLARITY_DEPTH], scores[:_CLARITY_DEPTH]),
    }


def _association(bm25: BM25, query: Query) -> float:
    """The Poisson deviance of the joint counts of every two terms that meet more than once."""
    postings = [bm25.expected_counts(concept)[0] for concept in query]
    sizes = np.array([len(documents) for documents in postings])
    layout = np.ones(sizes.sum()), np.concatenate(postings), np.r_[0, sizes.cumsum()]
    incidence = sparse.csr_array(layout, (len(query), len(bm25.index)))
    together = np.triu((incidence @ incidence.T).toarray(), 1)
    if_independent = np.outer(sizes, sizes) / len(bm25.index)
    return float(np.log1p(kl_div(together, if_independent)[together > 1].sum()))


def _topicality(bm25: BM25, concept: Concept) -> float:
    documents = bm25.search({concept: 1.0}, _TAIL).documents
    count = len(documents)
    return float(_cosines(bm25, documents).sum() / (count * (count - 1))) if count > 2 else 0.0


def _cosines(bm25: BM25, documents: np.ndarray) -> np.ndarray:
    """Between the documents' tf-idf vectors, with 0 on the diagonal."""
    rows = bm25.index.by_document[documents]
    terms, columns = np.unique(rows.indices, return_inverse=True)
    weights = np.log1p(rows.data) * bm25.idf(bm25.index.document_frequency[rows.indices])
    vectors = sparse.csr_array((weights, columns, rows.indptr), (len(documents), len(terms)))
    products = (vectors @ vectors.T).toarray()
    norms = np.sqrt(products.diagonal())
    np.fill_diagonal(products, 0)
    return products / np.outer(norms, norms)
