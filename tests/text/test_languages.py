import pytest

from gri.commands.config import compose
from gri.commands.evaluate import Evaluate
from gri.core.errors import InputError
from gri.data.sources import DataFiles
from gri.glossary.options import ExportOptions
from gri.runs.settings import EmbedSettings
from gri.text.languages import find_language

TAGS = {
    **{"Turkish": "tr", "japanese": "ja", "Español": "es", "ukr": "uk", "pt_BR": "pt-BR"},
    **{"cak-GT": "cak-GT", "und": "und", "qaa": "qaa", "no": "no", "nan": "nan", "azj": "az"},
    **{"fat": "fat", "Mon": "mnw", "mon": "mn"},
}


def training(name):
    typed = compose("train", ["data=files", f"data.source_lang={name}"]).data.source_lang
    return DataFiles("text", source_lang=typed).source_lang


READERS = [
    training,
    lambda name: EmbedSettings.of(compose("embed", ["text=t", "out=o", f"lang={name}"])).lang,
    lambda name: ExportOptions.check({"run": "r", "out": "o", "target_lang": name}).target_lang,
    lambda name: Evaluate.check({"run": "r", "dictionary": "d", "source_lang": name}).source_lang,
]


def test_codes_and_names_give_tags():
    assert {name: find_language(name) for name in TAGS} == TAGS


@pytest.mark.parametrize("text", ["jp", "frenchman", "English notes", "word", "en_US.UTF-8", ""])
def test_other_text_is_no_language(text):
    assert find_language(text) is None


@pytest.mark.parametrize("read", READERS)
def test_every_command_reads_them_alike(read):
    assert [*map(read, ["Turkish", "pt_BR", "nan"])] == ["tr", "pt-BR", "nan"]
    with pytest.raises(InputError, match="lang=jp: must be a language's code or name"):
        read("jp")
