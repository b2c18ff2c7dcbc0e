import logging
import os
from pathlib import Path

import pytest

# Triton reads this when a kernel is defined; its interpreter needs no GPU.
os.environ.setdefault("TRITON_INTERPRET", "1")

# The files that take longest, roughly in order. `make test` hands out whole files in the order of
# collection, so the quick ones come last, and keep both workers busy to the end.
SLOW_FIRST = (
    *(
        "test_accuracy.py",
        "test_pipeline.py",
        "skipgram/test_ranks.py",
        "runs/",
        "experiments/",
        "stages/",
    ),
    *("skipgram/test_devices.py", "induction/", "released/", "test_manual.py", "reporting/"),
    *("skipgram/", "test_install.py", "commands/", "clir/"),
)


def pytest_collection_modifyitems(items):
    def place(item):
        name = item.nodeid.removeprefix("tests/")
        places = (n for n, start in enumerate(SLOW_FIRST) if name.startswith(start))
        return next(places, len(SLOW_FIRST))

    items.sort(key=place)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests never touch the user's cache."""
    os.environ["GRI_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def quiet_logger():
    """A command turns gri's progress messages on, which must not reach the next test's `caplog`."""
    logging.getLogger("gri").setLevel(logging.NOTSET)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The test works in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def no_report(monkeypatch):
    """Drawing `report.html` takes most of a tiny run's time."""
    monkeypatch.setattr("gri.pipeline.write_report", lambda run: None)


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    """The keys of a quick run."""
    from tests.runs.processes import small_task

    return small_task(tmp_path_factory.mktemp("task"))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the measuring data in ../shared/data is absent")
    return folder
