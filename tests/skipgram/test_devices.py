"""Whole runs with `trainer.accelerator=gpu`, on a pretend device."""

import re

import pytest
import torch
from pytorch_lightning.accelerators import CPUAccelerator
from pytorch_lightning.strategies import SingleDeviceStrategy

import gri
from experiments import gpu_check
from gri.commands.config import compose
from gri.commands.sweeps.runs import Runs
from gri.commands.system.arguments import choices
from gri.core.errors import InputError
from gri.data.sources.toy import toy
from gri.geometry.device import on_device
from gri.induction.knowledge.similarity import Similarity
from gri.skipgram.hardware import Hardware
from gri.skipgram.kernels.gpu import GpuKernel
from gri.skipgram.kernels.torch_waves import TorchWaves
from tests.skipgram.pretend_gpu import CUDA, Generator, PretendGpu

GPU = "trainer.accelerator=gpu"
TRITONS_RUN = GpuKernel.run


@pytest.fixture
def gpu(no_report, monkeypatch, tmp_path_factory):
    def trainer_arguments(hardware):
        return {"strategy": SingleDeviceStrategy(hardware.device, CPUAccelerator())}

    monkeypatch.setenv("GRI_CACHE", str(tmp_path_factory.getbasetemp() / "pretend-cache"))
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", 3)
    monkeypatch.setattr("gri.skipgram.kernels.gpu.LEAST_WAVES", 10)
    monkeypatch.setattr("gri.skipgram.hardware._cuda_devices", lambda: 1)
    monkeypatch.setattr(Hardware, "trainer_arguments", trainer_arguments)
    monkeypatch.setattr(CPUAccelerator, "setup_device", lambda *_: None)
    monkeypatch.setattr(torch, "Generator", Generator)
    monkeypatch.setattr(torch.cuda, "_lazy_init", lambda: None)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    # Triton's interpreter is too slow for a whole run.
    monkeypatch.setattr(GpuKernel, "run", TorchWaves.run)
    with PretendGpu() as device:
        yield device


def train(out, *overrides):
    quick = "threads=1", "dim=8", "epochs=1", "window=1", "negatives=1", "checks=1"
    few = ["graph.steps=2"] * any(re.match(r"experiment=gri(_paper)?$", key) for key in overrides)
    return gri.train("data=toy", GPU, *quick, *few, *overrides, f"out={out}")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda there, here: there + here,
        lambda there, here: here[there],
        lambda there, here: torch.cat([there, here]),
        lambda there, here: (there * 2).numpy(),
        lambda there, here: torch.rand(2, device=there.device, generator=torch.Generator()),
    ],
)
def test_the_pretend_device_refuses_what_a_real_one_does(gpu, mistake):
    with pytest.raises((RuntimeError, TypeError), match=r"device|cuda"):
        mistake(torch.arange(2).to(CUDA), torch.arange(2))


def test_the_default_engine_on_a_gpu_is_fused():
    assert compose("train", [GPU]).choices.engine == "fused"
    assert compose("train", [GPU, "engine=exact"]).choices.engine == "exact"


def test_a_kernel_that_fails_its_check_trains_nothing(gpu, monkeypatch, tmp_path):
    monkeypatch.setattr(GpuKernel, "run", lambda *_: torch.ones(2))
    with pytest.raises(InputError, match=r"failed its check.*engine=exact"):
        train(tmp_path)
    assert not (tmp_path / "last.ckpt").exists()


@pytest.mark.parametrize("command", ["train", "map", "embed"])
def test_every_command_that_computes_takes_a_gpu(command):
    needed = ["text=uk.txt"] if command == "embed" else []
    assert compose(command, [GPU, *needed]).trainer.accelerator == "gpu"


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
@pytest.mark.parametrize(
    ("build", "cause"), [(None, "built for CPUs"), ("13.0", "no CUDA device here.*CUDA 13.0")]
)
def test_a_missing_gpu_is_reported_at_once(tmp_path, monkeypatch, build, cause):
    monkeypatch.setattr("torch.version.cuda", build)
    with pytest.raises(InputError, match=cause):
        train(tmp_path)


def test_a_cpu_build_is_refused_before_jobs_are_queued(monkeypatch):
    config = compose("train", [GPU, "data=toy"])
    monkeypatch.setattr("torch.version.cuda", "13.0")
    Runs().check(config, elsewhere=True)
    monkeypatch.setattr("torch.version.cuda", None)
    with pytest.raises(InputError, match="built for CPUs"):
        Runs().check(config, elsewhere=True)


@pytest.mark.parametrize(
    "setting",
    [
        "experiment=gri engine=exact subwords=[3,4]",
        "experiment=gri graph.output=convolved subwords=[3,4]",
        "experiment=gri_paper convolution=gat",
        "experiment=gri_transductive retrieval=nn",
        "experiment=best retrieval.rounds=0",
        *(f"loss={loss} graph=none" for loss in ("l2", "proc_init", "rsim", "rsim_u", "evs_u")),
    ],
)
def test_training_and_retrieval_run_on_the_device(gpu, tmp_path, setting):
    run = train(tmp_path, *setting.split())
    assert {"randint", "linalg_svd", "topk"} <= gpu.used
    word = run.outcomes["dev"][0]
    assert gri.load(tmp_path).translate(word.word, k=1)[0][0] == word.candidates[0][0]


def test_the_rerankers_products_give_the_same_answers_on_the_device(gpu, tmp_path):
    run = gri.load(train(tmp_path, "experiment=best", "retrieval.rounds=0").path)
    words, model = [each.word for each in run.outcomes["dev"]], run.translator.model

    def answers():
        rivals = Similarity.fit(model.source, model.target, model.seeds).rival_scores
        return rivals, run.translator.rank(words, 1)

    gpu.used.clear()
    rivals, expected = answers()
    assert not gpu.used
    with on_device(CUDA):
        rivals_there, found = answers()
    assert {"matmul", "topk", "sparse_csr_tensor"} <= gpu.used
    assert rivals_there == pytest.approx(rivals, abs=1e-4)
    assert found == [[pytest.approx(first, abs=1e-3)] for (first,) in expected]


@pytest.mark.parametrize("mapping", choices("mapping"))
def test_every_mapping_runs_on_the_device(gpu, mapping):
    from gri.data.vectors import Vectors
    from gri.data.vocabulary import Vocabulary
    from gri.runs.parts import build_optional

    matrix = torch.randn(40, 4, generator=torch.Generator().manual_seed(0))
    vectors = Vectors(Vocabulary(map(str, range(40))), matrix).to(CUDA)
    config = compose("train", [f"mapping={mapping}"])
    for key in {"patience", "steps"} & set(config.mapping):
        config.mapping[key] = 2
    seeds = torch.arange(20, device=CUDA)[:, None].repeat(1, 2)
    alignment = build_optional(config, "mapping")(vectors, vectors, seeds)
    x, z = alignment.source(vectors.matrix), alignment.target(vectors.matrix)
    assert x.is_cuda
    assert torch.cdist(x, z).argmin(dim=1).tolist() == list(range(40))


@pytest.fixture
def check(gpu, monkeypatch, tmp_path, capsys):
    """Runs `gpu_check` on a little text. Returns its status, and each row's verdict."""
    files, dictionary = toy(), tmp_path / "pairs.txt"
    dictionary.write_bytes(b"".join(part.read_bytes() for part in (files.train, files.dev)))
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", 4)
    monkeypatch.setattr(gpu_check, "_card", lambda: "pretend")

    def check(*keys, lines=1000):
        for side in ("source", "target"):
            text = getattr(files, f"{side}_text").read_bytes().splitlines(keepends=True)
            (tmp_path / side).write_bytes(b"".join(text[:lines]))
        texts = (f"{side}={tmp_path / side}" for side in ("source", "target"))
        status = 0
        try:
            gpu_check.main([*texts, f"dictionary={dictionary}", "epochs=1", "dim=8", *keys])
        except SystemExit as stop:
            status = stop.code
        rows = [row.split("|") for row in capsys.readouterr().out.splitlines()]
        return status, {row[1].strip(): row[3].strip() for row in rows if row[3].strip("- ")}

    return check


@pytest.mark.parametrize(("error", "verdict"), [(1.0, "passed"), (1.1, "FAILED")])
def test_the_check_holds_tritons_kernel_to_plain_torch(check, monkeypatch, error, verdict):
    """The kernel is Triton's own here, in its interpreter, which needs tensors on the CPU."""
    pytest.importorskip("triton", reason="Triton runs only on Linux")

    def run(kernel, plan, rate):
        with torch._C.DisableTorchFunction():
            return TRITONS_RUN(kernel, plan, error * rate)

    monkeypatch.setattr(GpuKernel, "run", run)
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", 200)
    status, verdicts = check("part=arithmetic")
    assert verdicts == {"Arithmetic, whole words": verdict, "Arithmetic, subwords": verdict}
    assert status == (verdict == "FAILED")


def test_the_check_fails_if_the_device_learns_nothing(check, monkeypatch):
    monkeypatch.setattr(GpuKernel, "run", lambda *_: torch.ones(2))
    monkeypatch.setattr("gri.skipgram.fused.check_kernel", lambda module: None)
    monkeypatch.setattr(gpu_check, "ExactEngine", gpu_check.WavesEngine)  # which is quicker
    status, verdicts = check("part=training", lines=10_000)
    assert (status, list(verdicts.values())) == (1, ["FAILED", "FAILED"])


def test_the_check_fails_a_preset_that_scores_less_on_the_device(check, monkeypatch):
    def whole_run(options, out, *overrides):
        on_gpu = compose("train", overrides).trainer.accelerator == "gpu"
        return {"dev": {"p1": 0.4 if on_gpu and "experiment=best" in overrides else 0.5}}

    monkeypatch.setattr(gpu_check, "whole_run", whole_run)
    status, verdicts = check("part=runs")
    assert (status, list(verdicts.values())) == (1, ["passed", "FAILED"])
