import bz2
import gzip
import hashlib
import lzma
import os
import tarfile
import zipfile

import pytest

from gri.core.errors import InputError
from gri.core.files import checksum, read_blocks, read_lines, write_text, writing

TEXT = "вікно window\nдім house\n"
LINES = TEXT.splitlines()
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def lines(path, encoding=None):
    return [line for _, line in read_lines(path, encoding)]


def blocks(path, encoding=None):
    return [line for line in "".join(read_blocks(path, encoding)).split("\n") if line.strip()]


both_readers = pytest.mark.parametrize("read", [lines, blocks])


@both_readers
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mark.txt", TEXT.encode("utf-8-sig")),
        ("crlf.txt", TEXT.replace("\n", "\r\n").encode()),
        ("cr.txt", TEXT.replace("\n", "\r").encode()),
        ("unended.txt", TEXT.strip().encode()),
        ("blanks.txt", ("\n" + TEXT.replace("\n", "\n \n\n")).encode()),
        ("мої слова (2).txt", TEXT.encode()),
        *((f"packed.{suffix}", pack(TEXT.encode())) for suffix, pack in PACKERS.items()),
        ("packed.GZ", gzip.compress(TEXT.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ways_of_saving_read_the_same(read, name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == LINES


@both_readers
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1251", "euc-jp"])
def test_another_encoding_must_be_named(read, encoding, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("окно window\nдом house\n", encoding=encoding)
    assert read(path, encoding) == ["окно window", "дом house"]
    with pytest.raises(InputError, match=r"words\.txt: not utf-8 .*encoding="):
        read(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_named_encoding_drops_the_byte_order_mark_too(encoding, tmp_path):
    (tmp_path / "a").write_text("\ufeff" + TEXT, encoding=encoding)
    assert lines(tmp_path / "a", encoding) == LINES


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_named(encoding, tmp_path):
    write_text(tmp_path / "a", TEXT)
    with pytest.raises(InputError, match=f"encoding={encoding}"):
        lines(tmp_path / "a", encoding)


@both_readers
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n\n", "empty"),
        ("a.txt", b"\n<!DOCTYPE html>\n<title>404</title>", "web page"),
        ("a.gz", gzip.compress(b"a")[:10] + b"\xff" * 20, "cannot be read"),
        ("a.gz", b"<html>Forbidden</html>", "web page"),
        ("a.xz", b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "web page"),
        ("a.txt", b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "LFS pointer"),
        ("a.tar.gz", gzip.compress(tarfile.TarInfo("a.txt").tobuf()), "tar archive"),
        *((f"a.{end}", pack(TEXT.encode())[:-12], "cut off") for end, pack in PACKERS.items()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_useless_file_is_refused_with_its_cause(read, name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


@both_readers
def test_a_missing_file_and_a_folder_are_told_apart(read, tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        read(tmp_path / "absent")
    with pytest.raises(InputError, match="a folder"):
        read(tmp_path)


@both_readers
def test_a_workbook_is_not_taken_for_another_encoding(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "glossary.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match="save it as CSV"):
        read(tmp_path / "glossary.xlsx")


def test_a_pipe_is_refused_where_it_would_be_read_twice(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="pipe: this is a pipe"):
        checksum(tmp_path / "pipe")


def test_line_numbers_count_blank_lines(tmp_path):
    write_text(tmp_path / "a", "\na\n\nb")
    assert list(read_lines(tmp_path / "a")) == [(2, "a"), (4, "b")]


def test_blocks_of_one_long_line_are_small_and_keep_words_whole(tmp_path):
    words = [f"слово{n}" for n in range(500)]
    write_text(tmp_path / "a", " ".join(words))
    found = list(read_blocks(tmp_path / "a", size=50))
    assert max(map(len, found)) <= 100
    assert [word for block in found for word in block.split()] == words


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "a", "old")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "a") as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}
    with pytest.raises(InputError, match="cannot be written"):
        write_text(tmp_path / "a" / "b", "under a file")


def test_a_folders_checksum_follows_its_files_and_not_its_place(tmp_path):
    for name in ("one/a", "one/sub/b", "two/a", "two/sub/b"):
        write_text(tmp_path / name, name[-1])
    write_text(tmp_path / "two" / ".hidden", "x")
    before = checksum(tmp_path / "one")
    assert before == checksum(tmp_path / "two") == checksum(tmp_path / "one" / "**" / "?")
    write_text(tmp_path / "one" / "sub" / "b", "edited")
    assert checksum(tmp_path / "one") != before


@pytest.mark.parametrize(("name", "cause"), [("", "holds no files"), ("*.txt", "none matches")])
def test_a_folder_or_glob_with_no_files_is_named(name, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        checksum(tmp_path / name)


def test_a_remembered_checksum_does_not_outlive_an_edit(tmp_path, monkeypatch):
    monkeypatch.setattr("gri.core.files._TIMESTAMP_SECONDS", -1)
    path = tmp_path / "corpus"
    for seconds, letter in enumerate([b"a", b"b"]):
        path.write_bytes(letter * 2**20)
        os.utime(path, (seconds, seconds))
        assert checksum(path) == hashlib.sha256(letter * 2**20).hexdigest()
    monkeypatch.delattr(hashlib, "file_digest")
    assert checksum(path) == hashlib.sha256(b"b" * 2**20).hexdigest()
