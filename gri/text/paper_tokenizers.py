"""The tokenisers of the GRI and IsoVec papers. They keep punctuation, and are slow.

Left alone, both break or alter words that dictionaries hold whole. So joiners and apostrophes
pass through disguised as letters, and every token comes out as the normaliser spells it.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType

import regex

from gri.core.extras import missing_extra
from gri.text.languages import base_language
from gri.text.normalizer import Normalizer
from gri.text.orthography import flattened
from gri.text.tokens import MAX_TOKEN_LENGTH

_SPLITS_CLITICS = {"en", "fr", "it"}  # Moses's own rules: it's, l'eau
_NEAREST_RULES = {"uk": "ru"}  # as IsoVec has it
_INNER_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])'(?=\p{L})")
_CONTROL = regex.compile(r"\p{Cc}")
# Ligatures make safe disguises: they count as letters, and normalised text never holds one.
_APOSTROPHE = "ﬀ"
_DISGUISE = str.maketrans("\u200c\u200d", "ﬁﬂ")
_REVEAL = str.maketrans(f"ﬁﬂ{_APOSTROPHE}", "\u200c\u200d'")


def moses(lang: str, normalizer: Normalizer | None = None) -> Callable[[str], list[str]]:
    """Moses's punctuation normaliser and tokeniser, splitting hyphens and escaping nothing."""
    sacremoses = _optional("sacremoses")
    rules = _NEAREST_RULES.get(language := base_language(lang), language)
    punctuation, tokenizer = (
        sacremoses.MosesPunctNormalizer(rules),
        sacremoses.MosesTokenizer(rules),
    )

    def split(line: str) -> list[str]:
        text = punctuation.normalize(line)
        return tokenizer.tokenize(text, aggressive_dash_splits=True, escape=False)

    return _keeping_words(split, normalizer or Normalizer(lang))


def indic(lang: str, normalizer: Normalizer | None = None) -> Callable[[str], list[str]]:
    """The Indic NLP Library's normaliser, with nuktas and nasals kept, and its tokeniser."""
    lang = base_language(lang)
    factory = _optional("indicnlp.normalize.indic_normalize").IndicNormalizerFactory()
    trivial_tokenize = _optional("indicnlp.tokenize.indic_tokenize").trivial_tokenize
    rules = factory.get_normalizer(lang, remove_nuktas=False, nasals_mode="do_nothing")

    def split(line: str) -> list[str]:
        return trivial_tokenize(rules.normalize(line), lang)

    return _keeping_words(split, normalizer or Normalizer(lang))


def _keeping_words(
    split: Callable[[str], list[str]], normalizer: Normalizer
) -> Callable[[str], list[str]]:
    def tokenize(line: str) -> list[str]:
        text = _CONTROL.sub(" ", _flat(line, normalizer)).translate(_DISGUISE)
        if normalizer.language not in _SPLITS_CLITICS:
            text = _INNER_APOSTROPHE.sub(_APOSTROPHE, text)
        tokens = normalizer.spelling(" ".join(split(text)).translate(_REVEAL)).split()
        return [token for token in tokens if len(token) <= MAX_TOKEN_LENGTH]

    return tokenize


def _flat(line: str, normalizer: Normalizer) -> str:
    """They know one apostrophe, and the papers kept no spelling."""
    if normalizer.version < 3:
        return normalizer.spelling(line)
    return line if normalizer.keep_case else flattened(line, normalizer.language)


def _optional(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra("tokenizer=paper", "paper") from None
