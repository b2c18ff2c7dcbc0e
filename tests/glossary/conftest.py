from itertools import product

import numpy as np
import pytest

import gri

# An invented language. Its citation form is neither the shortest nor the commonest.
CITED, ENDINGS = "ати", {"ав": "ed", "ати": "", "ає": "s", "аючи": "ing"}
SEEDS = 60


class Language:
    """Vector files and corpora of 120 verbs with four forms each. The first 60 lemmas are seeds."""

    def __init__(self, folder):
        random = np.random.default_rng(0)
        self.folder = folder
        self.stems, self.targets = (
            random.permutation(["".join(each) for each in product(*letters)])[:120].tolist()
            for letters in (
                ["бвгдклмн", "еіоу", "прст", "еіоу", "жзхш"],
                ["bcdfgh", "aeiou"] * 2 + ["klm"],
            )
        )
        self.lemmas = {stem + ending: stem + CITED for stem in self.stems for ending in ENDINGS}
        self.new = [stem + CITED for stem in self.stems[SEEDS:]]
        self.right = {s + CITED: target for s, target in zip(self.stems, self.targets, strict=True)}
        vectors = random.normal(size=(120, 1, 24)) + 0.25 * random.normal(size=(1, 4, 24))
        rows = [*vectors.reshape(-1, 24), *random.normal(size=(3, 24))]
        self.counts = {word: 8 - 2 * (n % 4) + (n < 280) for n, word in enumerate(self.lemmas)}
        words = {
            "source": [*self.lemmas, "1990", "б", ","],
            "target": [t + end for t in self.targets for end in ENDINGS.values()] + [*"x.!"],
        }
        for side, opening in (("source", "Це"), ("target", "It")):
            lines = [
                " ".join([w, *map(str, row)]) for w, row in zip(words[side], rows, strict=True)
            ]
            self.write(f"{side}.vec", [f"{len(lines)} 24", *lines])
            counted = zip(words[side], self.counts.values(), strict=False)
            self.write(f"{side}.txt", [f"{opening} {w}." for w, n in counted for _ in range(n)])
        self.write("seeds.txt", [f"{word}\t{to}" for word, to in [*self.right.items()][:SEEDS]])

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    @property
    def texts(self):
        return [f"{side}_text={self.folder / side}.txt" for side in ("source", "target")]


@pytest.fixture(scope="session")
def language(tmp_path_factory):
    return Language(tmp_path_factory.mktemp("language"))


@pytest.fixture(scope="session")
def mapped(language):
    """The folder of a run from vector files, which ranks by CSLS."""
    folder = language.folder
    keys = [f"{side}={folder / side}.vec" for side in ("source", "target")]
    keys += [f"data.train={folder}/seeds.txt", "data.source_lang=uk", "data.target_lang=en"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gri.pipeline.write_report", lambda run: None)
        return gri.map_vectors(*keys, "mapping=procrustes", "threads=1", f"out={folder}/run").path
