"""Nothing of a user's is replaced, and an accident leaves nothing behind."""

import errno
import fcntl
import os
import resource
from pathlib import Path

import numpy as np
import pytest

from gri.core.arrays import save_folder
from gri.core.cache import cached
from gri.core.errors import InputError
from gri.core.files import write_text, writing
from gri.core.overwriting import OwnFile
from gri.runs.folder import locked


@pytest.fixture
def file(tmp_path):
    return OwnFile(tmp_path / "result", "export")


def test_a_file_is_replaced_until_someone_changes_it(file):
    file.path.touch()  # as `mktemp` leaves it
    for text in ("first", "second"):
        file.write_text(text)
    with pytest.raises(InputError, match="this command did not write it"):
        OwnFile(file.path, "clir index").check()
    file.path.write_text("mine")
    with pytest.raises(InputError, match="has changed since gri wrote it"):
        file.check()
    file.remove()
    assert file.path.read_text() == "mine"


def test_a_file_that_is_saved_during_the_work_is_kept(file):
    file.write_text("ours")
    with pytest.raises(InputError, match="has changed since"), file.writing() as draft:
        draft.write_text("new")
        file.path.write_text("saved meanwhile")
    assert file.path.read_text() == "saved meanwhile"
    assert not list(file.path.parent.glob(".draft*"))


def test_a_kill_before_the_rename_leaves_a_file_that_is_still_ours(file, monkeypatch):
    file.write_text("old")
    rename = Path.replace

    def killed(draft, path):
        if path == file.path:
            raise KeyboardInterrupt
        rename(draft, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", killed)
        file.write_text("lost")
    file.write_text("new")
    assert file.path.read_text() == "new"


def test_a_link_is_written_through_and_a_pipe_is_kept(file, tmp_path):
    file.write_text("old")
    (tmp_path / "link").symlink_to(file.path)
    OwnFile(tmp_path / "link", "export").write_text("new")
    assert file.path.read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="would be overwritten"):
        OwnFile(tmp_path / "pipe", "export").check()


def test_receipts_are_as_open_to_others_as_their_folder(file, tmp_path):
    tmp_path.chmod(0o1777)
    file.write_text("ours")
    assert (tmp_path / ".gri").stat().st_mode == tmp_path.stat().st_mode


def test_the_next_write_removes_a_killed_commands_draft(tmp_path):
    for name in ("i[1].npz", "other"):
        (tmp_path / f".draft-0123abcd-{name}").write_text("half")
    write_text(tmp_path / "i[1].npz", "whole")
    assert {path.name for path in tmp_path.iterdir()} == {"i[1].npz", ".draft-0123abcd-other"}


def test_a_file_is_on_the_disk_before_it_takes_its_name(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((tmp_path / "a").exists()))
    with writing(tmp_path / "a") as draft:
        draft.write_text("text")
    assert synced == [False]


def test_a_full_disk_is_named_though_numpy_does_not_name_it(tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, before[1]))
    try:
        with pytest.raises(InputError, match=r"written \((No space left|File too large)"):
            save_folder(tmp_path, 1, rows=np.zeros(2_000_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())


def test_an_entry_that_another_node_made_meanwhile_is_used():
    def build(folder):
        (entry := folder.with_suffix("")).mkdir()
        (entry / "by").write_text("the other node")
        (folder / "by").write_text("this one")

    entry = cached("nfs", 1, build)
    assert (entry / "by").read_text() == "the other node"
    assert not list(entry.parent.glob("*.draft"))


@pytest.fixture
def no_flock(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", flock)


def test_without_locks_the_cache_waits_for_no_one(no_flock):
    def build(folder):
        cached("noflock", 1, lambda inner: (inner / "by").write_text("the quicker job"))
        (folder / "by").write_text("the slower job")

    assert (cached("noflock", 1, build) / "by").read_text() == "the quicker job"


def test_without_locks_a_killed_runs_marker_is_named(no_flock, tmp_path):
    marker = tmp_path / ".lock.held"
    with locked(tmp_path, tmp_path / ".lock"):
        left = marker.read_bytes()
    marker.write_bytes(left)
    with pytest.raises(InputError, match=f"delete {marker}"), locked(tmp_path, tmp_path / ".lock"):
        pass
