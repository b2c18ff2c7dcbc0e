"""The GoogleNews word2vec vectors, on which the GRI paper builds its graph."""

import hashlib
from pathlib import Path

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

    def build(folder: Path) -> None:
        download_file(url, folder / _NAME)
        with (folder / _NAME).open("rb") as stream:
            if f"md5:{hashlib.file_digest(stream, 'md5').hexdigest()}" != _CHECKSUM:
                raise InputError(f"the download does not have the checksum {_CHECKSUM}", url)

    return cached("downloads", _CHECKSUM, build) / _NAME
