"""Every row that is read is used, or counted in a warning."""

import random
import re

import pytest

from gri.clir.collections.documents import read_documents
from gri.clir.collections.judgments import read_qrels
from gri.clir.collections.topics import read_topics
from gri.clir.collections.trec import read_run

TEXTS = ["cat", "text", "id", "query", "null", '"', '"open', 'shut"', "a, b; c", "#", "<p>", "{"]
IDS = ["d{}", "00{}", "#{}", "# note {}", "ж{}"]


def texts(draw, name):
    return [name, " ".join(draw.choices(TEXTS, k=draw.randint(1, 3))) + " x"]


def count_judgments(path):
    return sum(map(len, read_qrels(path).grades.values()))


def count_hits(path):
    return sum(map(len, read_run(path)[0].values()))


READERS = {
    "documents": (lambda path: len(list(read_documents(path))), ["id", "text"], texts),
    "topics": (lambda path: len(read_topics(path)), ["qid", "query"], texts),
    "judgments": (
        count_judgments,
        ["qid", "iteration", "docno", "label"],
        lambda draw, name: [name.replace(" note ", ""), "0", draw.choice(["doc", "qid", "7"]), "1"],
    ),
    "run": (
        count_hits,
        ["qid", "Q0", "docno", "rank", "score", "tag"],
        lambda draw, name: [name.replace(" note ", ""), "Q0", "doc", "1", "2.5", "run"],
    ),
}


@pytest.mark.parametrize("kind", READERS)
def test_every_row_is_used_or_counted(write, caplog, kind):
    count_used, header, row = READERS[kind]
    for seed in range(200):
        draw = random.Random(seed)
        rows = [row(draw, draw.choice(IDS).format(n)) for n in range(draw.randint(0, 30))]
        rows.insert(draw.randint(0, len(rows)), row(draw, "sure"))
        if has_header := draw.random() < 0.5:
            rows = [header, *rows, *[header] * draw.randint(0, 2)]
        rows = [["Saved in March"]] * draw.randint(0, 2) + rows
        end = draw.choice(["\n", "\r\n", "\n\n", "\n\t\n"])
        caplog.clear()
        used = count_used(write("file", end.join(map("\t".join, rows))))
        skipped = sum(map(int, re.findall(r"skipped.*\((\d+) rows?,", caplog.text)))
        assert used + skipped == len(rows) - has_header, seed
