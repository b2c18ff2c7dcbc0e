"""What holds for each file of conf/mapping."""

from dataclasses import replace
from pathlib import Path

import pytest
import torch
from hydra.utils import instantiate
from omegaconf import OmegaConf

from gri.core.errors import InputError
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.mapping.rehearsal import rehearse

FOLDER = Path(__file__).parents[2] / "conf" / "mapping"
ALL = sorted(path.stem for path in FOLDER.glob("*.yaml"))
SEEDLESS = ["identical", "unsupervised"]
SEEDED = [name for name in ALL if name not in SEEDLESS]
QUICK = {"patience": 5, "steps": 10}


def mapping(name, **settings):
    config = OmegaConf.load(FOLDER / f"{name}.yaml")
    quick = {key: value for key, value in QUICK.items() if key in config}
    root = OmegaConf.create({"seed": 1, "mapping": OmegaConf.merge(config, quick, settings)})
    return instantiate(root.mapping)


@pytest.mark.parametrize("name", ALL)
def test_finds_unseen_translations_and_repeats_exactly(name, languages):
    pair = languages(noise=0.05)
    seeds = pair.seeds(0 if name in SEEDLESS else 100)
    first, second = (mapping(name)(pair.source, pair.target, seeds) for _ in range(2))
    assert pair.accuracy(first) > 0.98
    assert torch.equal(first.source.matrix, second.source.matrix)
    assert torch.equal(first.target.matrix, second.target.matrix)


@pytest.mark.parametrize("name", SEEDED)
def test_seeded_modes_refuse_no_seeds(name):
    with pytest.raises(InputError, match="needs seed pairs"):
        rehearse(mapping(name), seeded=False)


@pytest.mark.parametrize("name", ALL)
def test_different_dimensions_are_refused_with_both_sizes(name, languages):
    pair = languages()
    with pytest.raises(InputError, match=r"16 dimensions .* 12"):
        mapping(name)(pair.source, languages(dim=12).target, pair.seeds(50))


@pytest.mark.parametrize("name", [name for name in SEEDED if name != "semi_supervised"])
def test_fewer_distinct_seeds_than_dimensions_warn_and_still_map(name, languages, caplog):
    pair = languages()
    alignment = mapping(name)(pair.source, pair.target, pair.seeds(12).repeat(3, 1))
    assert "12 distinct seed words" in caplog.text
    assert pair.accuracy(alignment) > 0.7


@pytest.mark.parametrize("name", ALL)
def test_zero_rows_and_unused_dimensions_do_no_harm(name, languages):
    pair = languages(noise=0.05)
    sides = [
        replace(side, matrix=torch.nn.functional.pad(side.matrix, (0, 2)))
        for side in (pair.source, pair.target)
    ]
    sides[0].matrix[20] = sides[1].matrix[pair.answers[20]] = 0
    pair = replace(pair, source=sides[0], target=sides[1])
    alignment = mapping(name)(pair.source, pair.target, pair.seeds(100))
    assert alignment.source(pair.source.matrix).isfinite().all()
    assert pair.accuracy(alignment) > 0.98


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("sizes", [(1, 1), (1, 4), (3, 20)])
def test_tiny_vocabularies_give_numbers(name, sizes, languages):
    matrix = languages().source.matrix
    source, target = (Vectors(Vocabulary(map(str, range(n))), matrix[:n]) for n in sizes)
    alignment = mapping(name)(source, target, torch.tensor([[0, 0]]))
    assert alignment.source(source.matrix).isfinite().all()
    assert alignment.target(target.matrix).isfinite().all()


@pytest.mark.parametrize("name", [name for name in ALL if name != "procrustes"])
@pytest.mark.parametrize("value", [0, -1, "many"])
def test_every_setting_out_of_range_is_named(name, value):
    for key in set(OmegaConf.load(FOLDER / f"{name}.yaml")) - {"_target_", "_partial_", "seed"}:
        with pytest.raises(InputError, match=f"mapping.{key}={value}: must be"):
            rehearse(mapping(name, **{key: value}), seeded=True)


@pytest.mark.parametrize("name", ALL)
def test_a_rehearsal_of_good_settings_is_silent(name, capsys, caplog):
    rehearse(mapping(name), seeded=name in SEEDED)
    assert capsys.readouterr() == ("", "")
    assert not caplog.text
