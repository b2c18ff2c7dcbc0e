"""Seeds from aligned lines. The toy language is translated word by word, so the truth is known."""

import random
import re
from dataclasses import replace
from itertools import chain

import pytest

import gri
from gri.commands.config import compose
from gri.core.errors import InputError
from gri.data.corpus import load_corpus
from gri.data.parallel import text as text_module
from gri.data.parallel.alignment import Side, align
from gri.data.parallel.links import links_of
from gri.data.parallel.text import ParallelText, words_of
from gri.data.sources.toy import toy
from gri.data.tally import BOUNDARY
from gri.data.task import Task
from gri.data.vocabulary import Vocabulary
from gri.formats.pairs import read_pairs
from gri.runs.description import describe_job
from gri.runs.identity import differences
from gri.runs.settings import plain
from gri.text.normalizer import Normalizer
from tests.runs.processes import changed, vectors_of

LINES = 300


@pytest.fixture(scope="module")
def truth():
    files = toy()
    return dict(pair for part in (files.train, files.dev, files.test) for pair in read_pairs(part))


@pytest.fixture(scope="module")
def lines(truth):
    """Lines of 4 to 10 words. The translation runs backwards, and has an article of its own."""
    draw = random.Random(0)
    text = toy().source_text.read_text("utf-8").splitlines()[:LINES]
    words = [Normalizer().tokenize(line)[: draw.randint(4, 10)] for line in text]
    return (
        [" ".join(line).capitalize() + "." for line in words],
        [" ".join(["The", *(truth[word] for word in reversed(line))]) for line in words],
    )


@pytest.fixture
def write(tmp_path):
    def both(sources, targets, end="\n", encoding="utf-8"):
        paths = tmp_path / "a.txt", tmp_path / "b.txt"
        for path, side in zip(paths, (sources, targets), strict=True):
            path.write_text("".join(line + end for line in side), encoding, newline="")
        return paths

    return both


@pytest.fixture
def read(write):
    def task(sources, targets, **changes):
        a, b = write(sources, targets)
        keys = {"train": None, "dev": None, "test": None, **changes}
        return Task.read(replace(toy(), parallel_source=a, parallel_target=b, **keys))

    return task


def sure_pairs(source_lines, target_lines):
    sides = source_lines, target_lines
    source, target = (Vocabulary(dict.fromkeys(chain.from_iterable(side))) for side in sides)
    return [(source[row], target[to]) for row, to in links_of(*sides, source, target).sure_pairs()]


def test_word_order_is_learnt_and_tells_two_equal_words_apart(lines):
    sources, targets = ([Normalizer().tokenize(line) for line in side] for side in lines)
    sources.append([sources[0][0], *sources[1][:4], sources[0][0]])
    targets.append([targets[0][-1], *targets[1][-4:], targets[0][-1]])
    links = align(Side.of(sources), Side.of(targets))
    assert links.probabilities[-36:].reshape(6, 6).argmax(axis=1).tolist() == [5, 4, 3, 2, 1, 0]


def test_a_pair_must_recur_and_be_of_words():
    sources = ["das haus 1", "das buch 2", "ein buch 1", "ein haus 2"] * 3 + ["das boot 1"]
    targets = ["the house 1", "the book 2", "a book 1", "a house 2"] * 3 + ["the boat 1"]
    pairs = sure_pairs(*([line.split() for line in side] for side in (sources, targets)))
    assert dict(pairs) == {"das": "the", "haus": "house", "buch": "book", "ein": "a"}


def test_the_seeds_are_right_and_in_order_of_frequency(read, lines, truth, caplog):
    task = read(*lines)
    seeds = task.splits.train.pairs
    assert len(seeds) > 300
    assert set(seeds) <= set(truth.items())
    rows = [task.source.vocabulary.find(word) for word, _ in seeds]
    assert rows == sorted(rows)
    assert not caplog.text


def test_other_seeds_win_and_held_out_words_are_removed(read, lines, truth, tmp_path):
    aligned = read(*lines).splits.train.pairs
    own, dev, test, other = (word for word, _ in aligned[:4])
    rows = {"train": (own.upper(), other), "dev": (dev.title(), dev), "test": (test, other)}
    for name, (word, meaning) in rows.items():
        (tmp_path / name).write_text(f"{word}\t{truth[meaning]}\n", "utf-8")
    splits = read(*lines, **{name: tmp_path / name for name in rows}).splits
    assert splits.train.pairs == (*aligned[3:], (own.upper(), truth[other]))


def test_the_parts_cut_from_one_dictionary_stay_unseen(read, lines):
    splits = read(*lines, dictionary=toy().train).splits
    held_out = {*splits.dev.translations(), *splits.test.translations()}
    assert len(splits.train.pairs) > 250
    assert held_out.isdisjoint(splits.train.translations())


def test_empty_lines_that_only_space_a_text_are_passed_over(write, lines):
    sources, targets = lines
    for spaced in (
        ([each for line in sources for each in (line, "")], targets),
        ([*sources, "", " "], targets),
        ([*sources[:9], "", *sources[9:]], [*targets, ""]),  # equally many lines, by accident
    ):
        text = ParallelText.read(*write(*spaced, end="\r\n"))
        assert [line[1:] for line in text.lines] == list(zip(sources, targets, strict=True))


def test_a_line_without_a_translation_of_its_own_is_left_out(write, lines):
    sources, targets = ([*side, side[0]] for side in lines)
    sources[3], targets[200], targets[7] = "", "", sources[7]
    text = ParallelText.read(*write(sources, targets, encoding="utf-16"), "utf-16")
    kept = [at for at in range(LINES) if at not in (3, 7, 200)]
    assert text.lines == [(f"line {at + 1}", sources[at], targets[at]) for at in kept]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a, b: (a, b[1:]), r"a.txt: has 300 lines, but .*b.txt has 299 lines"),
        (lambda a, b: (b, a), "swap data.parallel_source and"),
        (lambda a, b: (a, a), "has the same lines"),
        (lambda a, b: (a, [""] * LINES), "b.txt: the file is empty"),
        (lambda a, b: (a, ["λόγος"] * LINES), "b.txt: only 0% of its words are in the target's"),
        (lambda a, b: (a[1:], b[:-1]), "do not seem to translate .* first near line 1;"),
        (lambda a, b: (a, sorted(b)), "do not seem to translate"),
        (lambda a, b: (a[:1], b[:1]), "too short"),
        (lambda a, b: ([" ".join(a)], [" ".join(b)]), "too long to align"),
    ],
)
def test_a_text_that_cannot_be_aligned_is_refused(spoil, message, read, lines):
    with pytest.raises(InputError, match=message):
        read(*spoil(*lines))


def test_a_stretch_that_is_out_of_step_is_left_out(read, lines, truth, caplog):
    sources, targets = lines
    seeds = read(sources, [*targets[:100], *targets[101:181], *targets[180:]]).splits.train.pairs
    count, line = re.search(
        r"(\d+) of 300 lines .* line (\d+); they are left", caplog.text
    ).groups()
    assert len(seeds) > 250
    assert set(seeds) <= set(truth.items())
    assert (int(count), int(line)) == pytest.approx((80, 101), abs=5)


def test_a_long_text_is_sampled_evenly(write, monkeypatch):
    monkeypatch.setattr(text_module, "_MOST_WORK", 3 * 2 * 2)
    paths = write([f"a{n}" for n in range(9)], [f"b{n}" for n in range(9)])
    assert [line.place for line in ParallelText.read(*paths).lines] == [
        "line 1",
        "line 4",
        "line 7",
    ]


@pytest.mark.parametrize(
    ("lang", "tokenizer", "text"),
    [
        ("fr", "words", ["L’un-un,\u2028l'un-un", "Un demi-tour", "UN demi\x85tour"]),
        ("fa", "words", ["کتاب کتاب", "كتاب"]),
        ("zh", "words", ["我们学习自然语言", "自然语言，我们学习"]),
        ("en", "moses", ["It's well-known.", "it's Well-known."]),
    ],
)
def test_lines_are_cut_and_spelt_as_the_corpus_is(lang, tokenizer, text, tmp_path):
    if tokenizer == "moses":
        pytest.importorskip("sacremoses")
    (tmp_path / "text").write_text("\n".join(text), "utf-8")
    how = {"tokenizer": tokenizer, "lang": lang, "whole_words": ["自然语言"]}
    corpus = load_corpus(tmp_path / "text", 2, **how)
    words = words_of(text, corpus.vocabulary, tokenizer, how["whole_words"])
    rows = [[*map(corpus.vocabulary.words.index, line), BOUNDARY] for line in words]
    assert sum(rows, []) == corpus.read([0], len(corpus))[:-1].tolist()  # noqa: RUF017


def test_the_files_are_part_of_a_runs_identity(task, write):
    def described(*keys):
        return describe_job(plain(compose("train", [*task, *keys, "out=run"])))

    without = described()
    older = without | {"data": {k: v for k, v in without["data"].items() if "parallel" not in k}}
    assert differences(older, without) == []
    a, b = write(["a"], ["b"])
    first = described(f"data.parallel_source={a}", f"data.parallel_target={b}")
    write(["a"], ["c"])
    second = described(f"data.parallel_source={a}", f"data.parallel_target={b}")
    assert [*map(str, differences(first, second))] == ["another parallel_target file"]
    assert len(differences(older, first)) == 2


def test_training_and_mapping_need_no_dictionary(task, write, lines, truth, tmp_path, no_report):
    a, b = write(*lines)
    aligned = f"data.parallel_source={a}", f"data.parallel_target={b}"
    run = gri.train(*changed(task, "data.train=null"), *aligned, f"out={tmp_path / 'run'}")
    vectors = vectors_of(run.path, tmp_path / "given")
    from_files = gri.map_vectors(*vectors, *aligned, "threads=1", f"out={tmp_path / 'files'}")
    assert len(from_files.seeds) > len(run.seeds) > 150  # it has no dev or test words to remove

    (tmp_path / "few").write_text("{}\t{}\n".format(*next(iter(truth.items()))), "utf-8")
    keys = f"run={run.path}", f"data.train={tmp_path / 'few'}", "threads=1"
    again = gri.map_vectors(*keys, *aligned, f"out={tmp_path / 'again'}")
    assert sorted(again.seeds.tolist()) == sorted(run.seeds.tolist())


def test_most_pairs_from_real_news_are_in_muse(shared_data):
    def words(lang):
        rows = (shared_data / f"clir/ntrex/docs.{lang}.tsv").read_text("utf-8").splitlines()
        return [Normalizer(lang).tokenize(row.partition("\t")[2]) for row in rows[:1000]]

    muse = set(read_pairs(shared_data / "bli/muse/uk-en.txt"))
    listed = {word for word, _ in muse}
    judged = [pair in muse for pair in sure_pairs(words("uk"), words("en")) if pair[0] in listed]
    assert len(judged) > 500
    assert sum(judged) / len(judged) > 0.7
