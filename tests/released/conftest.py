"""`0.1.0.tar.xz` is what release 0.1.0 (05df966) wrote. Never write it again with later code.

- `gri/`, `best/` and `unfinished/` are runs on the toy, less their `report.html`.
- `answers.json` has their commands and translations, and the result of resuming `unfinished/`.
- `study/` has the index and `models.json` of `gri clir study`, and what they gave for 8 topics.

`0.2.0.tar.xz` has the same from release 0.2.0 (9d54b02). Its `best/` was given
`pairs.txt` to split, and `corrected/` is that run after `sheet.tsv`.
"""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def release():
    """A test may be parametrised with others."""
    return "0.1.0"


@pytest.fixture
def released(release, tmp_path, monkeypatch):
    """A fresh copy of the release's files, as the working folder."""
    shutil.unpack_archive(Path(__file__).with_name(f"{release}.tar.xz"), tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def answers(released):
    return json.loads((released / "answers.json").read_text(encoding="utf-8"))
