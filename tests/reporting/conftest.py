from html.parser import HTMLParser

import pytest
import torch

import gri

ODD_WORDS = ["a&ampb", "<script>", '<b"onclick=x>', "$\\frac$", "{{7*7}}"]
SCRIPTS = ["вікно", "জানালা", "சாளரம்"]


class Page(HTMLParser):
    """What a browser would make of a file: its tags, its text, and its tables' rows."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.pieces, self.rows, self._in_cell = [], [], [], False
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.rows[-1][-1], self._in_cell = self.rows[-1][-1].strip(), False

    def handle_data(self, data):
        self.pieces.append(data)
        if self._in_cell:
            self.rows[-1][-1] += data

    def count(self, wanted):
        return sum(tag == wanted for tag, _ in self.tags)

    @property
    def addresses(self):
        names = "href", "xlink:href", "src", "action"
        return [each[name] for _, each in self.tags for name in names if name in each]


@pytest.fixture(scope="session")
def read_page():
    return Page


@pytest.fixture(scope="session")
def odd_words():
    return ODD_WORDS + SCRIPTS


@pytest.fixture(scope="session")
def map_run(tmp_path_factory, odd_words):
    """Runs `gri map` on a noisy copy of a space. The odd words are in dev, on both sides."""
    folder = tmp_path_factory.mktemp("inputs")
    random = torch.Generator().manual_seed(0)
    target = torch.randn(100, 8, generator=random)
    source = target + 0.5 * torch.randn(100, 8, generator=random)
    names = {side: [f"{side}{n}" for n in range(100)] for side in ("source", "target")}
    for side, matrix in (("source", source), ("target", target)):
        names[side][50 : 50 + len(odd_words)] = odd_words
        rows = zip(names[side], matrix.tolist(), strict=True)
        lines = [" ".join([word, *map(str, row)]) for word, row in rows]
        (folder / f"{side}.vec").write_text("\n".join(["100 8", *lines, ""]), "utf-8")
    pairs = list(map("{}\t{}\n".format, *names.values()))
    parts = {"train": pairs[:50], "dev": pairs[50:70], "test": [*pairs[70:], "absent\ttarget1\n"]}
    for name, part in parts.items():
        (folder / f"{name}.txt").write_text("".join(part), "utf-8")

    def run(out, *keys, splits=("train", "dev", "test")):
        files = [f"{side}={folder / side}.vec" for side in names]
        files += [f"data.{name}={folder / name}.txt" for name in splits]
        return gri.map_vectors(*files, "threads=1", f"out={out}", *keys)

    return run


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    return gri.train("data=toy", "epochs=1", "checks=2", "threads=1", f"out={out}")
