"""A generated collection in two made-up languages, with a lexicon that is sometimes wrong."""

from itertools import product
from pathlib import Path

import numpy as np

from gri.clir.options import TRANSLATED, RunOptions, StudyOptions
from gri.core.overwriting import OwnFile

NOTE = "This demo's collection is generated. It shows the method, and says nothing of real search."

_TOPICS, _TOPIC_WORDS, _COMMON_WORDS, _DOCUMENT_WORDS = 60, 12, 400, 30
_CYRILLIC = str.maketrans("bdklmnprtvaiou", "бдклмнпртваіоу")
_SYLLABLES = ["".join(letters) for letters in product("bdklmnprtv", "aiou")]


def prepare(options: StudyOptions) -> StudyOptions:
    """`options`, with the files of a collection written under its `out`."""
    files = write_collection(options.out / "demo")
    run = RunOptions(topics=files.pop("source_topics"), lexicon=files.pop("lexicon"))
    return options.model_copy(update={**files, "runs": {TRANSLATED: run}})


def write_collection(folder: Path, seed: int = 0) -> dict[str, Path]:
    """The files, under the keys of `gri clir study` that take them."""
    random = np.random.default_rng(seed)
    spellings = ["".join(syllables) for syllables in product(_SYLLABLES, repeat=3)]
    target, source = random.choice(spellings, (2, _COMMON_WORDS * 2), replace=False)
    source = np.array([word.translate(_CYRILLIC) for word in source])
    zipf = 1 / np.arange(1, _COMMON_WORDS + 1)
    lines: dict[str, list[str]] = {key: [] for key in ("docs", "topics", "source_topics", "qrels")}
    for number in range(1, _TOPICS + 1):
        topic = f"{number:03d}"
        # Topics draw on one pool of words, so that they compete for documents.
        subject = _COMMON_WORDS + random.choice(_COMMON_WORDS, _TOPIC_WORDS, replace=False)
        focus = random.uniform(0.05, 0.2)
        for place in range(random.integers(8, 25)):
            words = random.choice(_COMMON_WORDS, _DOCUMENT_WORDS, p=zipf / zipf.sum())
            is_topical = random.random(_DOCUMENT_WORDS) < focus
            words[is_topical] = random.choice(subject, is_topical.sum())
            lines["docs"].append(f"d{topic}-{place}\t{' '.join(target[words])}")
            lines["qrels"].append(f"{topic} 0 d{topic}-{place} 1")
        title = subject[: random.integers(3, 6)]
        lines["topics"].append(f"{topic}\t{' '.join(target[title])}")
        lines["source_topics"].append(f"{topic}\t{' '.join(source[title])}")
    lines["lexicon"] = _lexicon(source, target, random)
    files = {key: folder / f"{key}.{'txt' if key == 'qrels' else 'tsv'}" for key in lines}
    for key, path in files.items():
        OwnFile(path, "clir study").write_text("\n".join(lines[key]) + "\n")
    return files


def _lexicon(source: np.ndarray, target: np.ndarray, random: np.random.Generator) -> list[str]:
    """Two candidates a word. Each score is the probability that the candidate is right."""
    rows = ["source\trank\ttarget\tscore"]
    for word, truth in zip(source, target, strict=True):
        first = random.uniform(0.3, 1)
        second = (1 - first) * 0.3
        candidates = [*random.choice(target, 2), truth]
        candidates[random.choice(3, p=[first, second, 1 - first - second])] = truth
        rows.append(f"{word}\t1\t{candidates[0]}\t{first:.3f}")
        rows.append(f"{word}\t2\t{candidates[1]}\t{second:.3f}")
    return rows
