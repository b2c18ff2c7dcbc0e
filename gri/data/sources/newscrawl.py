"""The GRI paper's data: WMT's News Crawl of 2020, Common Crawl English and MUSE's dictionaries."""

from pathlib import Path

from gri.core.cache import cached
from gri.core.errors import InputError
from gri.data.sources import DataFiles, language, line_count
from gri.data.sources.downloads import download_file, download_lines
from gri.formats.pairs import read_pairs
from gri.text.languages import base_language

_VERSION = 1
_PAPER_LINES = 1_000_000
_PAPER_TAKES_WHOLE = {"uk"}
_PAPER_ENGLISH_LINES = {"newscrawl": _PAPER_LINES, "commoncrawl": 33_800_000}


def newscrawl(
    lang: str = "uk",
    lines: int | None = None,
    english: str = "newscrawl",
    english_lines: int | None = None,
    corpus_url: str = "https://data.statmt.org",
    dictionary_url: str = "https://dl.fbaipublicfiles.com/arrival/dictionaries",
) -> DataFiles:
    """Download `lang` and English into the cache. Line counts left out are the paper's."""
    lang = base_language(language("lang", lang) or "en")
    if lang == "en":
        raise InputError(f"data.lang={lang}: must be the code of a language other than en, as uk")
    if english not in _PAPER_ENGLISH_LINES:
        raise InputError(f"data.english={english}: must be newscrawl or commoncrawl")
    lines, english_lines = line_count("lines", lines), line_count("english_lines", english_lines)
    english_lines = english_lines or lines or _PAPER_ENGLISH_LINES[english]
    lines = lines or (None if lang in _PAPER_TAKES_WHOLE else _PAPER_LINES)
    english_file = (
        _news_file("en")
        if english == "newscrawl"
        else "wmt19/parallel-corpus-filtering/commoncrawl.deduped.en.xz"
    )
    # The small files come first, so that a language that MUSE lacks is refused at once.
    train, test, full = (
        _dictionary(f"{dictionary_url.rstrip('/')}/{lang}-en{part}.txt")
        for part in (".0-5000", ".5000-6500", "")
    )
    return DataFiles(
        source_text=_corpus(f"{corpus_url.rstrip('/')}/{_news_file(lang)}", lang, lines),
        target_text=_corpus(f"{corpus_url.rstrip('/')}/{english_file}", "en", english_lines),
        train=train,
        test=test,
        dictionary=full,
        source_lang=lang,
        target_lang="en",
    )


def _news_file(lang: str) -> str:
    return f"news-crawl/{lang}/news.2020.{lang}.shuffled.deduped.gz"


def _corpus(url: str, lang: str, lines: int | None) -> Path:
    name = f"{lang}.txt.gz"

    def build(folder: Path) -> None:
        download_lines(url, folder / name, lines)

    return cached("downloads", (_VERSION, url, lines), build) / name


def _dictionary(url: str) -> Path:
    name = url.rpartition("/")[2]

    def build(folder: Path) -> None:
        download_file(url, folder / name)
        try:
            read_pairs(folder / name)  # an error page must not stay in the cache
        except InputError as error:
            raise InputError(str(error).replace(str(folder / name), url)) from None

    return cached("downloads", (_VERSION, url), build) / name
