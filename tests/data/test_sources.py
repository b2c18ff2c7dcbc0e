import pytest

from gri.core.errors import InputError
from gri.data.corpus import load_corpus
from gri.data.dictionary import read_splits
from gri.data.sources.files import files
from gri.data.sources.toy import toy


def test_the_toy_corpora_cover_its_three_separate_dictionaries(caplog):
    task = toy()
    source, target = (load_corpus(path).vocabulary for path in (task.source_text, task.target_text))
    splits = read_splits(task.train, task.dev, task.test)
    covered = [len(part.rows(source, target)) for part in (splits.train, splits.dev, splits.test)]
    assert covered == [250, 100, 100]
    assert not caplog.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("target_text train", "data.source_text= is required"),
        ("source_text train", "give data.target_text="),
        ("source_text target_text target_vectors train", "not both"),
        ("source_text target_text test", "give data.train="),
        ("source_text target_text parallel_source", "together"),
        ("source_text target_text train dev dictionary", "would go unused"),
    ],
)
def test_keys_that_make_no_task_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        files(**dict.fromkeys(keys.split(), __file__))


def test_each_file_must_open_and_may_be_named_by_a_number(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2020").write_text("a b")
    assert files(2020, "2020", train="2020").source_text == tmp_path / "2020"
    with pytest.raises(InputError, match="absent: no such file"):
        files(2020, "2020", train="2020", test="absent")
