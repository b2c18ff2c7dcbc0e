"""The English that comes with gri, on made-up works in the publishers' formats."""

import gzip
import io
import zipfile
from pathlib import PurePosixPath

from gri.data.sources import english as module
from gri.data.sources.files import files
from tests.commands.running import put
from tests.data.test_demo import archive_of

SYNSET = b'001 05 n 02 dog 0 house_dog 0 001 @ 002 n 0000 | a tame wolf; "the dog barked"  \n'
ENTRY = b"""Cat \\Cat\\, n. [AS. cat; akin to
   D. kat.] (Zool.)
   1. A small {feline} beast.
      [1913 Webster]

            The cat will mew.      --Shak.

   2. (Naut.) A strong tackle. See {Cathead}.
"""


def test_a_run_into_english_needs_no_text_of_its_own(here, monkeypatch):
    verses = ["Preface: of this version", '<chapter osisID="Gen.1"/>', "<w>Let</w> it <w>be</w>."]
    bible = zipfile.ZipFile(io.BytesIO(archive_of([verses[:2], verses[2:]])))
    works = {
        "wordnet-base": {f"data.{part}": SYNSET for part in ("noun", "verb", "adj", "adv")},
        "sword-text-web": {PurePosixPath(name).name: bible.read(name) for name in bible.namelist()},
        "dict-gcide": {"gcide.dict.dz": gzip.compress(ENTRY)},
    }
    monkeypatch.setattr(module, "from_debian", lambda _: works)
    monkeypatch.setenv("GRI_CACHE", str(here / "cache"))
    found = files(put("wo.txt", "xaj"), dictionary=put("pairs", "xaj dog"), target_lang="English")
    assert sorted(found.target_text.read_text().splitlines()) == [
        "Let it be.",
        "The cat will mew.",
        "cat: A small feline beast.",
        "cat: A strong tackle.",
        "dog, house dog: a tame wolf",
        "the dog barked",
    ]
