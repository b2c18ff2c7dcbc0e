"""The GoogleNews word2vec vectors, on which the GRI paper builds its graph."""

from pathlib import Path

import pooch

from gri.core.cache import cached
from gri.core.errors import InputError
from gri.data.sources.downloads import download_file

_URL = (
    "https://github.com/RaRe-Technologies/gensim-data/releases/download/"
    "word2vec-google-news-300/word2vec-google-news-300.gz"
)
_CHECKSUM = "md5:a5e5354d40acb95f9ec66d5977d140ef"
_NAME = "word2vec-google-news-300.bin.gz"


def download(url: str = _URL) -> Path:
    """The path of the vectors (1.7 GB), which are fetched into the cache at first use."""

    def fetch(address: str, draft: str, _: object) -> None:
        download_file(address, Path(draft))

    def build(folder: Path) -> None:
        try:
            pooch.retrieve(url, _CHECKSUM, _NAME, folder, downloader=fetch)
        except ValueError:
            raise InputError(f"the download does not have the checksum {_CHECKSUM}", url) from None

    return cached("downloads", _CHECKSUM, build) / _NAME
