import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from gri.core.arrays import load_arrays, open_folder, read_arrays, save_arrays, save_folder
from gri.core.errors import InputError
from gri.data.ngrams import NgramVectors, character_ngrams
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary

TABLE = np.arange(6, dtype=np.float32).reshape(3, 2)


@pytest.fixture
def stored(tmp_path):
    save_folder(tmp_path / "a", 1, table=torch.tensor(TABLE), none=TABLE[:0], words=["п'ять"])
    return open_folder(tmp_path / "a", 2)


def test_a_folder_gives_back_its_parts_mapped(stored):
    assert isinstance(stored["table"], np.memmap)
    assert stored["table"].tolist() == TABLE.tolist()
    assert (stored["none"].shape, stored["words"], stored["format_version"]) == (
        (0, 2),
        ["п'ять"],
        1,
    )


def test_a_stored_array_is_linked_but_a_part_of_it_is_not(stored, tmp_path):
    save_folder(tmp_path / "b", 1, whole=stored["table"], turned=stored["table"][::-1])
    assert (tmp_path / "b/whole.npy").samefile(tmp_path / "a/table.npy")
    assert open_folder(tmp_path / "b", 1)["turned"].tolist() == TABLE[::-1].tolist()


def test_an_array_whose_file_was_replaced_is_copied(stored, tmp_path):
    save_folder(tmp_path / "a", 1, table=-TABLE)
    save_folder(tmp_path / "b", 1, table=stored["table"])
    assert open_folder(tmp_path / "b", 1)["table"].tolist() == TABLE.tolist()


@pytest.mark.parametrize("name", ["table.npy", "manifest.json"])
@pytest.mark.parametrize("kept", [0, 20, -4])
def test_a_cut_off_file_is_named(name, kept, tmp_path):
    save_folder(tmp_path, 1, table=TABLE)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{name}: the file is damaged"):
        open_folder(tmp_path, 1)


def test_a_newer_version_a_missing_part_and_a_pickle_are_refused(stored, tmp_path):
    with pytest.raises(InputError, match="a newer gri"):
        open_folder(tmp_path / "a", 0)
    with pytest.raises(InputError, match="it has no 'counts'"):
        stored["counts"]
    (tmp_path / "a/none.npy").unlink()
    np.save(tmp_path / "a/none.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        open_folder(tmp_path / "a", 1)


def test_one_file_opens_as_arrays_or_as_tensors(tmp_path):
    save_arrays(tmp_path / "a.npz", 1, table=TABLE, k=3)
    assert read_arrays(tmp_path / "a.npz", 1)["table"].tolist() == TABLE.tolist()
    assert load_arrays(tmp_path / "a.npz", 1)["table"].equal(torch.tensor(TABLE))


def test_stored_vectors_make_a_tensor_that_can_be_changed_without_harm(stored, tmp_path):
    vectors = Vectors(Vocabulary("abc"), stored["table"])
    assert vectors.array is stored["table"]
    vectors.matrix.neg_()
    assert vectors.matrix.tolist() == (-TABLE).tolist()
    assert replace(vectors, matrix=TABLE).matrix.equal(torch.tensor(TABLE))
    assert open_folder(tmp_path / "a", 1)["table"].tolist() == TABLE.tolist()


def test_stored_ngrams_spell_out_a_word_without_torch(tmp_path):
    NgramVectors(["<ca", "at>", "dog"], torch.tensor(TABLE).half()).save(tmp_path)
    program = (
        "import pathlib, sys; from gri.data.ngrams import NgramVectors as N;"
        "vectors = N.open(pathlib.Path(sys.argv[1])).compose(['cat', 'x']);"
        "print(vectors.tolist(), 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert printed == "[[1.0, 2.0], [0.0, 0.0]] False\n"


def test_no_time_goes_on_ngrams_longer_than_the_word():
    assert character_ngrams("a", 1, 10**18) == ["<", "a", ">", "<a", "a>", "<a>"]
