import pytest

from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.commands.clir import main


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def clir(capsys):
    """Run a command in this process, and return what it printed. Hydra is spared, for speed."""

    def clir(name, **keys):
        command = main.commands[name]
        command.function(command.settings.check(keys))
        return capsys.readouterr().out

    return clir


@pytest.fixture
def ranked(clir):
    """Each topic's documents, best first, as `gri clir search` gives them."""

    def ranked(**keys):
        found = {}
        for line in clir("search", **keys).removeprefix("# no hits\n").splitlines():
            topic, _, document, *_ = line.split()
            found.setdefault(topic, []).append(document)
        return found

    return ranked


@pytest.fixture
def index_of():
    def index_of(*texts, **keys):
        return Index.build(((f"d{n}", text) for n, text in enumerate(texts)), Analyzer(**keys))

    return index_of


@pytest.fixture(scope="session")
def data(shared_data):
    return shared_data / "clir"
