import pytest

from tests.runs.processes import small_task


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    return small_task(tmp_path_factory.mktemp("task"))
