"""The demo, on small made-up archives in the publishers' formats."""

import base64
import gzip
import io
import struct
import tarfile
import zipfile
import zlib

import pytest

from gri.core.errors import InputError
from gri.data.sources import archives
from gri.data.sources import demo as demo_module
from gri.data.sources.demo import demo
from gri.formats.pairs import read_pairs

SPANISH = "uno dos tres cuatro cinco seis siete niño".split()  # noqa: SIM905
ENGLISH = "one two three four five six seven child".split()  # noqa: SIM905


def sword(words):
    """Word n occurs 20 − n times. The last verse is indexed twice, and one is empty."""
    verses = ['<w lemma="x">Amén</w><note type="a">a\nfootnote</note> &amp; so']
    verses += ["", *(f"{word} " * (20 - n) for n, word in enumerate(words))]
    return archive_of([verses[:4], verses[4:]])


def archive_of(testaments):
    members = {}
    for testament, part in zip(("ot", "nt"), testaments, strict=True):
        book, index = b"", []
        for verse in map(str.encode, part):
            index.append(struct.pack("<IIH", 0, len(book), len(verse)))
            book += verse
        members[f"{testament}.bzz"] = packed = zlib.compress(book)
        members[f"{testament}.bzs"] = struct.pack("<III", 0, len(packed), len(book))
        members[f"{testament}.bzv"] = b"".join(index + index[-1:])
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"modules/texts/{name}", content)
    return stream.getvalue()


def dictd(entries):
    text, index = b"", ""
    for key, entry in {"00databaseinfo": "uno\nseven\n", **entries}.items():
        place = (base64.b64encode(n.to_bytes(3)).decode() for n in (len(text), len(entry.encode())))
        index += "\t".join([key, *place]) + "\n"
        text += entry.encode()
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:xz") as archive:
        for name, content in {"a.dict.dz": gzip.compress(text), "a.index": index.encode()}.items():
            member = tarfile.TarInfo(f"folder/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


@pytest.fixture
def publishers(site, monkeypatch):
    """A machine without apt, where the publishers' addresses lead to the loopback site."""
    forward = {s: f"{s} /ipa/ <n>\n{t}\n" for s, t in zip(SPANISH[1:7], ENGLISH[1:7], strict=True)}
    forward["uno"] = "Uno /ˈuno/\n1. one (number), unity\n2. [rare] two; a few\n"
    site.files = {
        "/es.zip": sword(SPANISH),
        "/en.zip": sword(ENGLISH),
        "/es-en.tar.xz": dictd(forward),
        "/en-es.tar.xz": dictd({"child": "child /tʃaild/\nniño\n"}),
    }
    works = dict(zip(demo_module._WORKS, (site.url + path for path in site.files), strict=True))
    monkeypatch.setattr(demo_module, "_WORKS", works)
    monkeypatch.setenv("PATH", "")
    return site


def test_the_works_become_plain_text_and_splits_by_frequency(publishers):
    files = demo()
    verses = [" ".join([word] * (20 - n)) for n, word in enumerate(SPANISH)]
    assert files.source_text.read_text(encoding="utf-8").splitlines() == ["Amén & so", *verses]
    pairs = list(zip(SPANISH, ENGLISH, strict=True))
    assert read_pairs(files.train) == [pairs[0], ("uno", "two"), *pairs[1:6]]
    assert (read_pairs(files.test), read_pairs(files.dev)) == ([pairs[6]], [pairs[7]])


def test_verses_are_paired_by_chapter_and_replace_the_seeds(publishers):
    def book(name, title, *verses):
        return [
            f'<div osisID="{name}" type="book"/>{title}',
            f'<chapter osisID="{name}.1"/>',
            *verses,
        ]

    assert demo().train  # from the other Bibles, whose words the dictionary has
    spanish = book("Gen", "Génesis", "uno", "dos") + book("Exod", "Éxodo", "tres", "cuatro")
    english = book("Gen", "Genesis", "one", "two") + book("Exod", "Exodus", "three and four")
    english += book("Tob", "Tobit", "nine")
    publishers.files["/es.zip"] = archive_of([spanish, book("Matt", "Mateo", "cinco", "seis")])
    publishers.files["/en.zip"] = archive_of([english, book("Matt", "Matthew", "five", "six")])

    def verses(count):
        files = demo(count)
        assert files.train is None
        assert files.test == demo().test
        paths = files.parallel_source, files.parallel_target
        return [path.read_text("utf-8").split() for path in paths]

    assert verses(4) == [["uno", "dos", "cinco", "seis"], ["one", "two", "five", "six"]]
    assert verses(2) == [["uno", "cinco"], ["one", "five"]]
    with pytest.raises(InputError, match="have 4 in common"):
        demo(5)


def test_apt_is_asked_before_the_publishers(publishers, monkeypatch):
    packages = {name: archives.from_url(url) for name, url in demo_module._WORKS.items()}
    publishers.files.clear()
    monkeypatch.setattr(demo_module, "from_debian", lambda _: packages)
    assert read_pairs(demo().dev) == [("niño", "child")]


@pytest.mark.parametrize("path", ["/en.zip", "/es-en.tar.xz"])
def test_a_damaged_archive_is_reported_and_not_kept(path, publishers):
    whole, publishers.files[path] = publishers.files[path], publishers.files[path][:200]
    with pytest.raises(InputError, match="arrived damaged"):
        demo()
    publishers.files[path] = whole
    assert read_pairs(demo().dev) == [("niño", "child")]


def test_without_a_network_the_toy_is_suggested(publishers):
    publishers.files.clear()
    with pytest.raises(InputError, match="data=toy needs no network"):
        demo()
