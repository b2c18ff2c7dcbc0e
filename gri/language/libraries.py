"""What libraries know of the larger languages: lemmas by simplemma, and usage by wordfreq."""

import numpy as np

from gri.data.vocabulary import Vocabulary

RAREST = 1e-8  # a share of all words; wordfreq lists nothing rarer
_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs", "fil": "tl"}
_WORDFREQ_CODES = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
_LEAST_KNOWN = 0.3  # of the commonest words; fewer, and the text has another script or spelling
_COMMONEST = 1000


def listed_lemmas(vocabulary: Vocabulary) -> dict[int, str]:
    """The normalised lemma of each row that simplemma has, if it knows the language."""
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    language = vocabulary.normalizer.language or ""
    if (code := _SIMPLEMMA_CODES.get(language, language)) not in SUPPORTED_LANGUAGES:
        return {}
    look_up = DictionaryLookupStrategy().get_lemma
    words = enumerate(vocabulary.normalized)
    lemmas = {row: lemma for row, word in words if word and (lemma := look_up(word, code))}
    if sum(row < _COMMONEST for row in lemmas) < _LEAST_KNOWN * min(len(vocabulary), _COMMONEST):
        return {}
    return dict(zip(lemmas, vocabulary.normalizer.each([*lemmas.values()]), strict=True))


def everyday_shares(vocabulary: Vocabulary, counts: np.ndarray) -> np.ndarray:
    """Each word's share of speech, books and the web or, failing that, of its own corpus.

    A dictionary is of everyday words, which an encyclopaedia or a Bible may seldom use.
    """
    import wordfreq

    own, language = counts / counts.sum(), vocabulary.normalizer.language or ""
    if (code := _WORDFREQ_CODES.get(language, language)) not in wordfreq.available_languages():
        return own.astype(np.float32)
    listed = wordfreq.get_frequency_dict(code)
    shares = np.array([listed.get(word.casefold(), 0) for word in vocabulary.normalized])
    if (shares[:_COMMONEST] > 0).mean() < _LEAST_KNOWN:
        return own.astype(np.float32)
    return shares.clip(RAREST).astype(np.float32)


def commonest_words(language: str, count: int) -> list[str]:
    """None of a language that wordfreq lacks."""
    import wordfreq

    code = _WORDFREQ_CODES.get(language, language)
    is_known = code in wordfreq.available_languages("small")
    return wordfreq.top_n_list(code, count, "small") if is_known else []
