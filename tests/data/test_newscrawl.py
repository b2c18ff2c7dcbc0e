import gzip
import hashlib
import lzma
import random

import pytest

from gri.core.cache import cache_folder
from gri.core.errors import InputError
from gri.core.files import read_lines
from gri.data.sources import googlenews
from gri.data.sources.newscrawl import newscrawl

UK, EN = (f"/news-crawl/{lang}/news.2020.{lang}.shuffled.deduped.gz" for lang in ("uk", "en"))
COMMON_CRAWL = "/wmt19/parallel-corpus-filtering/commoncrawl.deduped.en.xz"
LINES = [f"рядок {random.Random(n).randbytes(50).hex()}" for n in range(4000)]
PACKED = gzip.compress("\n".join(LINES).encode(), 1)


@pytest.fixture
def fetch(site):
    site.files = {UK: PACKED, EN: gzip.compress(b"one\ntwo\nthree\n")}
    for part in (".0-5000", ".5000-6500", ""):
        site.files[f"/uk-en{part}.txt"] = f"слово word{part}\n".encode()
    return lambda **keys: newscrawl(corpus_url=site.url, dictionary_url=site.url, **keys)


def lines(path):
    return [line for _, line in read_lines(path)]


def cached_files():
    return {path.name for path in cache_folder().glob("downloads/*/*")}


def test_the_files_are_fetched_once(fetch, site):
    files = fetch(lines=2)
    assert (lines(files.source_text), lines(files.target_text)) == (LINES[:2], ["one", "two"])
    dictionaries = [lines(path) for path in (files.train, files.test, files.dictionary)]
    assert dictionaries == [["слово word.0-5000"], ["слово word.5000-6500"], ["слово word"]]
    assert fetch(lines=2) == files
    assert len(site.requests) == 5


def test_no_more_is_read_than_the_lines_take(fetch, site):
    site.files[UK] = PACKED * 100  # gzip files may be joined
    assert lines(fetch(lines=3).source_text) == LINES[:3]
    site.shutdown()
    site.server_close()
    assert site.sent < len(site.files[UK]) / 10


def test_common_crawl_is_xz_with_stray_bytes(fetch, site, caplog):
    site.files[COMMON_CRAWL] = lzma.compress(b"good\nba\xffd\n")
    files = fetch(english="commoncrawl", english_lines=5)
    assert (lines(files.source_text), lines(files.target_text)) == (LINES, ["good", "ba\ufffdd"])
    assert "only 2 of the 5 lines" in caplog.text


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_cut_off_body_is_carried_on(honours_ranges, fetch, site):
    site.honours_ranges, site.faults[UK] = honours_ranges, ["cut", 503, "cut"]
    assert lines(fetch().source_text) == LINES
    starts = [start for path, start in site.requests if path == UK]
    assert len(starts) == 4 and 0 == starts[0] < starts[1] <= len(PACKED) // 2


@pytest.mark.parametrize(
    ("fault", "attempts", "cause"),
    [(403, 1, "403 Forbidden"), (503, 5, "503 Service"), ("cut", 5, "kept breaking off")],
)
def test_a_failed_download_is_named_and_not_kept(fault, attempts, cause, fetch, site):
    site.faults[UK] = [fault] * attempts
    with pytest.raises(InputError, match=f"{UK}: cannot be downloaded: .*{cause}"):
        fetch()
    assert [path for path, _ in site.requests].count(UK) == attempts
    assert "uk.txt.gz" not in cached_files()
    assert lines(fetch().source_text) == LINES


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        (UK, PACKED[:5000], "no whole archive"),
        (UK, b"<html>Sign in</html>", "no whole archive"),
        (UK, b"", "an empty file"),
        ("/uk-en.txt", b"<html>Sign in</html>", "web page"),
    ],
    ids=["cut archive", "page as corpus", "empty", "page as dictionary"],
)
def test_a_wrong_body_is_named_and_not_kept(path, body, cause, fetch, site):
    site.files[path] = body
    with pytest.raises(InputError, match=f"{site.url}{path}: .*{cause}"):
        fetch()
    assert not {"uk.txt.gz", path[1:]} & cached_files()


def test_a_language_without_a_dictionary_is_refused_before_any_corpus(fetch, site):
    with pytest.raises(InputError, match="404"):
        fetch(lang="cak")
    assert site.requests == [("/cak-en.0-5000.txt", 0)]


@pytest.mark.parametrize(
    ("key", "value"),
    [("lang", "en"), ("lang", "jp"), ("lines", 0), ("lines", "all"), ("english", "wiki")],
)
def test_a_bad_key_is_named(key, value, fetch, site):
    with pytest.raises(InputError, match=f"data.{key}={value}: must be"):
        fetch(**{key: value})
    assert not site.requests


def test_googlenews_is_kept_only_with_the_right_checksum(site, monkeypatch):
    site.files["/vectors.gz"] = b"vectors"
    with pytest.raises(InputError, match="checksum"):
        googlenews.download(f"{site.url}/vectors.gz")
    assert not cached_files()
    monkeypatch.setattr(googlenews, "_CHECKSUM", f"md5:{hashlib.md5(b'vectors').hexdigest()}")
    assert googlenews.download(f"{site.url}/vectors.gz").read_bytes() == b"vectors"
