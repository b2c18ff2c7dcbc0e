"""The kernel's arithmetic, which Triton's interpreter works out on the CPU."""

import sys

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from gri.core.errors import InputError
from gri.data.slabs import Slab
from gri.skipgram.fused import FusedEngine
from gri.skipgram.kernels import kernel
from gri.skipgram.kernels.cpu import CpuKernel
from gri.skipgram.kernels.gpu import TILE, GpuKernel, successive_share
from gri.skipgram.kernels.startup import check_kernel
from gri.skipgram.kernels.torch_waves import TorchWaves
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.subwords import Pieces

pytest.importorskip("triton", reason="Triton runs only on Linux")

WORDS = [stem + "x" * n + end for stem in ("ban", "cor") for n in range(5) for end in "aeio"]
LENGTHS = 2, 1, 19, 7, 12  # of the lines; they cross tiles, and leave the last one part empty
RANDOM = np.random.default_rng(0)
SENTENCES = [RANDOM.integers(len(WORDS), size=length).tolist() for length in LENGTHS]
TEXT = torch.tensor([word for sentence in SENTENCES for word in sentence])
LINES = torch.arange(len(LENGTHS)).repeat_interleave(torch.tensor(LENGTHS))


def model(dim=20, window=3, negatives=5, subwords=False, held=()):
    pieces = Pieces.with_ngrams(WORDS, 2, 4) if subwords else None
    settings = SkipGram(dim, window, negatives, sample=0)
    module = SkipGramModule(np.full(len(WORDS), 10), settings, FusedEngine(), pieces=pieces)
    random = torch.Generator().manual_seed(0)
    for table in module.parameters():
        table.data[:, :dim].normal_(std=0.2, generator=random)
    module.held[list(held)] = True
    return module


def changes(module, work):
    before = [table.detach().clone() for table in module.parameters()]
    result = work()
    return result, [
        now.detach() - then for now, then in zip(module.parameters(), before, strict=True)
    ]


def word2vec_loss(vectors, contexts, settings, drawn):
    """Averaged over every window size, and over the negatives that were `drawn` for each tile."""
    scores, loss, pairs = vectors[TEXT] @ contexts.T, 0, 0
    for i in range(len(TEXT)):
        noise = -settings.negatives * logsigmoid(-scores[i, drawn[i // TILE]]).mean()
        for j in range(len(TEXT)):
            reaches = sum(0 < abs(i - j) <= reach for reach in range(1, settings.window + 1))
            share = reaches / settings.window * bool(LINES[i] == LINES[j])
            loss += share * (noise - logsigmoid(scores[i, TEXT[j]]))
            pairs += share * (1 + settings.negatives)
    return loss, pairs


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dim": 70},  # two chunks
        {"negatives": 20},  # two blocks
        {"window": 30},  # neighbours in two blocks
        {"subwords": True},
        {"held": range(0, len(WORDS), 2)},
    ],
    ids=str,
)
def test_a_wave_is_autograds_gradient(options):
    module, rate = model(**options), 0.1
    gpu = GpuKernel(module)
    plan = gpu.plan(TEXT, LINES, 1, 0, torch.Generator().manual_seed(0))  # at rate 0, no damping
    vectors = module.pieces.compose(module.inputs, torch.arange(len(WORDS)))
    drawn = plan.outputs[:, TILE + 2 * module.settings.window :]
    loss, pairs = word2vec_loss(vectors, module.contexts, module.settings, drawn)
    by_word, by_context = torch.autograd.grad(loss, [vectors, module.contexts])
    # Each piece takes its word's whole gradient.
    owners = np.arange(len(WORDS)).repeat(np.diff(module.pieces.starts))
    by_piece = torch.zeros_like(module.inputs)
    by_piece.index_add_(0, torch.from_numpy(module.pieces.rows), by_word[owners])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gri.skipgram.kernels.gpu.LIMIT", float("inf"))
        totals, moves = changes(module, lambda: gpu.run(plan, rate))
    assert totals.tolist() == pytest.approx([loss.item(), pairs], rel=1e-5)
    for move, gradient in zip(moves, (by_piece, by_context * ~module.held[:, None]), strict=True):
        torch.testing.assert_close(move, -rate * gradient, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("subwords", [False, True])
def test_it_takes_the_cpu_kernels_step(subwords):
    """The two draw their negatives differently, so here all are one word, and no step is cut."""
    ours, theirs = (model(negatives=1, subwords=subwords, held=[3]) for _ in range(2))
    gpu, cpu, rate = GpuKernel(ours), CpuKernel(theirs, 2, 1, 0).model._replace(limit=np.inf), 6e-5
    gpu.sampler.noise[:] = cpu.noise[:] = 7
    plan = gpu.plan(TEXT, LINES, 3, rate, torch.Generator())
    text = TEXT.int().numpy(), LINES.int().numpy()
    totals, found = changes(ours, lambda: gpu.run(plan, rate))
    work, expected = changes(
        theirs, lambda: kernel.train(cpu, kernel.workspace(cpu), *text, rate, 0)
    )
    assert totals[1].item() == pytest.approx(work[1])
    for move, other in zip(found, expected, strict=True):
        assert (move - other).norm() < 0.005 * other.norm()


@pytest.mark.parametrize("subwords", [False, True])
def test_a_slab_in_damped_waves_matches_plain_torch(subwords):
    ids = np.concatenate([[*sentence, -1] for sentence in 2 * SENTENCES]).astype(np.int32)
    slab, results = Slab(ids, 0, 10_000, len(ids), (1,)), []
    for kind in (GpuKernel, TorchWaves):
        module = model(window=10, subwords=subwords, held=[3])
        results.append(changes(module, lambda: kind(module, most_tiles=4)(slab, 0.2)))  # noqa: B023
    (work, found), (expected_work, expected) = results
    assert work == pytest.approx(expected_work, rel=1e-4)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("subwords", [False, True])
def test_the_kernel_passes_its_check_which_leaves_no_trace(subwords):
    module, state = model(subwords=subwords), torch.get_rng_state()
    _, moves = changes(module, lambda: check_kernel(module))
    assert not any(move.any() for move in moves)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    "fault",
    [
        lambda plan, rate: (plan, 1.03 * rate),
        lambda plan, rate: (plan, float("nan")),
        lambda plan, rate: (plan._replace(context_shares=plan.context_shares.clamp(min=0.5)), rate),
        lambda plan, rate: (plan._replace(before=plan.after), rate),
    ],
    ids=["rate", "nan", "held rows", "lines"],
)
def test_the_check_finds_a_wrong_step(monkeypatch, fault):
    monkeypatch.setattr(GpuKernel, "run", lambda own, *work: TorchWaves.run(own, *fault(*work)))
    with pytest.raises(InputError, match=r"failed its check.*engine=exact"):
        check_kernel(model())


def test_the_check_says_that_triton_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "gri.skipgram.kernels.triton_kernel", None)
    with pytest.raises(InputError, match=r"needs Triton.*engine=exact"):
        check_kernel(model())


def test_the_check_says_that_a_c_compiler_is_missing(monkeypatch, tmp_path):
    """Triton builds its launcher in this way, before the first launch on a card."""
    from triton.runtime.build import compile_module_from_src

    monkeypatch.delenv("CC", raising=False)
    for name in ("PATH", "TRITON_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(GpuKernel, "run", lambda *_: compile_module_from_src("", "launcher"))
    with pytest.raises(InputError, match=r"Failed to find C compiler.*engine=exact"):
        check_kernel(model())


def test_the_check_names_a_card_that_torch_does_not_support(monkeypatch):
    def run(*_):
        cause = "CUDA error: no kernel image is available for execution on the device"
        raise RuntimeError(f"{cause}\nCompile with `TORCH_USE_CUDA_DSA` to enable assertions.")

    monkeypatch.setattr(GpuKernel, "run", run)
    with pytest.raises(InputError, match=r"no kernel image.*supports the card") as refusal:
        check_kernel(model())
    assert "engine=exact" not in str(refusal.value)


def test_no_pairs_step_passes_the_limit():
    module = model(held=range(len(WORDS)))
    module.inputs.data[:] = module.contexts.data[:] = 0
    module.contexts.data[7, 0] = 1
    gpu = GpuKernel(module)
    gpu.sampler.noise[:] = 7
    plan = gpu.plan(torch.tensor([0, 1]), torch.tensor([0, 0]), 1, 0.01, torch.Generator())
    gpu.run(plan._replace(per_negative=100.0), 0.01)
    negatives = 64 - (TILE + 2 * 3)
    assert module.inputs[0, 0].item() == pytest.approx(-0.01 * negatives, rel=1e-4)


def test_a_slab_without_words_changes_nothing():
    module, slab = model(), Slab(np.full(5, -1, np.int32), 0, 1, 0, (1,))
    work, moves = changes(module, lambda: GpuKernel(module)(slab, 0.1))
    assert work.pairs == 0
    assert not any(move.any() for move in moves)


@pytest.mark.parametrize("stiffness", [0.01, 1, 30])
def test_damping_goes_as_far_as_steps_in_turn_on_a_parabola(stiffness):
    place = 1.0
    for _ in range(10_000):
        place -= stiffness / 10_000 * place
    share = successive_share(torch.tensor(float(stiffness))).item()
    assert share * stiffness == pytest.approx(1 - place, rel=1e-3)
