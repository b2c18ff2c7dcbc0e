import numpy as np
import pytest
import torch
from gensim.models import Word2Vec
from torch.nn.functional import logsigmoid

from gri.skipgram.descent import descend
from gri.skipgram.kernels import kernel
from gri.skipgram.kernels.sampling import keep_probability, noise_table

WORDS, WIDTH, WINDOW, NEGATIVES = 40, 32, 3, 5


def model(pieces=None, held=(), limit=np.inf, scale=0.3, shared=NEGATIVES, reuse=1):
    random = np.random.default_rng(0)
    pieces = pieces or [[word] for word in range(WORDS)]
    inputs, contexts = kernel.aligned_zeros(WORDS + 5, WIDTH), kernel.aligned_zeros(WORDS, WIDTH)
    for table in (inputs, contexts):
        table[:] = random.normal(scale=scale, size=table.shape)
    starts = np.cumsum([0, *map(len, pieces)], dtype=np.int32)
    rows, noise = np.concatenate(pieces).astype(np.int32), np.full(999, WORDS - 1, np.int32)
    is_held = np.isin(np.arange(WORDS), held)
    settings = WINDOW, NEGATIVES, shared, limit, reuse
    return kernel.Model(inputs, contexts, is_held, starts, rows, noise, *settings)


def changes(model, sentences, rate):
    before = model.inputs.copy(), model.contexts.copy()
    words = np.concatenate(sentences).astype(np.int32)
    lines = np.repeat(np.arange(len(sentences)), [*map(len, sentences)]).astype(np.int32)
    kernel.train(model, kernel.workspace(model), words, lines, rate, 0)
    return (model.inputs - before[0]) / rate, (model.contexts - before[1]) / rate


def word2vec_gradients(vectors, contexts, sentences):
    """Of the log likelihood, averaged over every window size. Each negative is the last word."""
    vectors, contexts = (torch.tensor(table, requires_grad=True) for table in (vectors, contexts))
    total = sum(
        logsigmoid(vectors[word] @ contexts[other])
        + NEGATIVES * logsigmoid(-vectors[word] @ contexts[-1])
        for sentence in sentences
        for reach in range(1, WINDOW + 1)
        for i, word in enumerate(sentence)
        for j, other in enumerate(sentence)
        if 0 < abs(i - j) <= reach
    )
    return [each.numpy() for each in torch.autograd.grad(total / WINDOW, [vectors, contexts])]


@pytest.mark.parametrize(
    "sentences",
    [[[0, 1]], [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]], [[0, 1, 2], [3], [4, 5, 4, 6, 7], [0, 8]]],
)
@pytest.mark.parametrize(("draws", "reuse"), [(1, 1), (2, 1), (2, 4), (7, 4)])
def test_the_update_is_autograds_gradient(sentences, draws, reuse):
    trained = model(shared=draws * NEGATIVES, reuse=reuse)
    expected = word2vec_gradients(trained.inputs, trained.contexts, sentences)
    for found, gradient in zip(changes(trained, sentences, 1e-4), expected, strict=True):
        assert np.linalg.norm(found - gradient) < 0.005 * np.linalg.norm(gradient)


@pytest.mark.parametrize(
    ("reuse", "uses"), [(1, [1] * 24), (4, [1, 1, 2, 2, 3, 3, 3, 3, 2, 2, 1, 1])]
)
def test_the_negatives_slide_over_the_noise_table(reuse, uses):
    # Three tiles, each a line of 4 words, draw 8 negatives each.
    trained = model(shared=8, reuse=reuse)._replace(noise=np.arange(999, dtype=np.int32) % 30 + 10)
    trained.inputs[:], trained.contexts[:] = 1, 0
    pushes = changes(trained, [[0, 1, 2, 3]] * 3, 1e-6)[1][10:, 0]
    assert (pushes / pushes[0]).round(2).tolist() == uses + [0] * (30 - len(uses))


def test_steps_that_are_taken_by_chance_have_the_same_mean():
    trained, words = model(shared=20)._replace(least_step=3.0), np.arange(11, dtype=np.int32)
    expected = word2vec_gradients(trained.inputs, trained.contexts, [words.tolist()])
    space, found = kernel.workspace(trained), []
    for cursor in range(600):
        copy = trained._replace(inputs=trained.inputs.copy(), contexts=trained.contexts.copy())
        kernel.train(copy, space, words, 0 * words, 1e-4, cursor)
        found.append([(copy.inputs - trained.inputs), (copy.contexts - trained.contexts)])
    for tables, gradient in zip(zip(*found, strict=True), expected, strict=True):
        errors = [np.linalg.norm(x / 1e-4 - gradient) for x in (tables[0], np.mean(tables, 0))]
        assert errors[1] < 0.01 * np.linalg.norm(gradient) < errors[0] / 10


def test_each_piece_takes_its_words_whole_gradient():
    pieces = [[0, WORDS, WORDS + 1], [1, WORDS + 1], *([word] for word in range(2, WORDS))]
    trained, sentences = model(pieces), [[0, 1, 2]]
    composed = np.stack([trained.inputs[rows].mean(axis=0) for rows in pieces])
    gradient, _ = word2vec_gradients(composed, trained.contexts, sentences)
    found, _ = changes(trained, sentences, 1e-4)
    expected = [gradient[0], gradient[0], gradient[0] + gradient[1]]
    np.testing.assert_allclose(found[[0, WORDS, WORDS + 1]], expected, atol=0.01)


def test_held_contexts_stay_but_still_teach():
    sentences = [[0, 1, 2, 3]]
    free, held = (changes(model(held=rows), sentences, 1e-4) for rows in ((), (1, WORDS - 1)))
    assert not held[1][[1, WORDS - 1]].any()
    assert held[1][2].any()
    np.testing.assert_allclose(held[0], free[0], atol=0.02)


@pytest.mark.parametrize(("shared", "drawn"), [(5, 6), (10, 10)])
def test_no_pairs_step_passes_the_limit(shared, drawn):
    limited = model(limit=0.2, held=range(WORDS), scale=0, shared=shared)
    limited.contexts[-1, 0] = 1
    # With the two neighbours, the negatives fill whole blocks of 4.
    assert changes(limited, [[0, 1]], 1e-3)[0][0, 0] == pytest.approx(-drawn * 0.2)


def side_by_side(arrays, random):
    """Copies of the arrays in one stretch of memory, in random order and with small gaps."""
    memory, copies, at = np.zeros(1 << 16, np.uint8), {}, 0
    for name in random.permutation(list(arrays)):
        array = arrays[name]
        copies[name] = memory[at : at + array.nbytes].view(array.dtype).reshape(array.shape)
        copies[name][:] = array
        at += array.nbytes + 16 * random.integers(5)
    return copies


def test_the_result_does_not_depend_on_where_the_arrays_lie():
    """A compiled loop takes another path when two arrays are close, and it must round alike."""
    random, results = np.random.default_rng(0), set()
    words, lines = (
        random.integers(WORDS, size=64, dtype=np.int32),
        np.arange(64, dtype=np.int32) // 30,
    )
    start = model([[word, WORDS, WORDS + 1] for word in range(WORDS)], limit=1.0, shared=20)
    start = start._replace(window=5, negatives=10)
    arrays = kernel.workspace(start)._asdict() | {"text": words, "lines": lines}
    for _ in range(500):
        placed = side_by_side(arrays | {"inputs": start.inputs, "contexts": start.contexts}, random)
        trained = start._replace(inputs=placed.pop("inputs"), contexts=placed.pop("contexts"))
        text = placed.pop("text"), placed.pop("lines")
        kernel.train(trained, kernel.Workspace(**placed), *text, 0.05, 0)
        results.add(trained.inputs.tobytes() + trained.contexts.tobytes())
    assert len(results) == 1


def test_subsampling_keeps_the_line_of_each_word():
    ids, keep = np.array([0, 1, -1, 1, 0, 2], np.int32), np.array([1, 0.4, 0.6], np.float32)
    words, lines = kernel.subsample(ids, keep, np.full(6, 0.5, np.float32))
    assert (words.tolist(), lines.tolist()) == ([0, 0, 2], [0, 1, 1])


def test_words_are_kept_and_drawn_as_often_as_in_gensim():
    counts = np.array([90_000, 9_000, 900, 90, 10])
    peer = Word2Vec(min_count=1, sample=1e-3, vector_size=2)
    peer.build_vocab_from_freq(dict(zip("abcde", counts.tolist(), strict=True)))
    kept = [peer.wv.get_vecattr(word, "sample_int") / 2**32 for word in "abcde"]
    np.testing.assert_allclose(keep_probability(counts, 1e-3), kept, rtol=1e-5)
    table, drawn = noise_table(counts, 0), np.diff(peer.cum_table, prepend=0) / peer.cum_table[-1]
    np.testing.assert_allclose(np.bincount(table) / len(table), drawn, atol=1e-5)


@pytest.mark.parametrize(("size", "expected"), [(0.25, 9.5), (1000, 9.0), (1e300, 9.0)])
def test_the_other_loss_moves_a_row_a_tenth_at_most(size, expected):
    table = torch.tensor([[10.0, 0], [1, 1]])
    table.grad = torch.tensor([[2.0, 0], [0, 0]]).to_sparse(1)
    descend(table, size)
    assert table.tolist() == [[pytest.approx(expected), 0], [1, 1]]
