"""The module, its data and its losses under a Trainer of the user's own, with stock parts."""

import pandas as pd
import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger

import gri
from gri.core.errors import InputError
from gri.core.torch_threads import on_threads
from gri.data.sources.files import files
from gri.graph.convolution import AttentiveGCN
from gri.isomorphism.losses import Anchor
from gri.skipgram.exact import ExactEngine
from gri.skipgram.fused import FusedEngine
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.subwords import Pieces
from gri.skipgram.training import fit
from gri.stages.datamodule import BilingualDataModule
from tests.runs.processes import changed

pytestmark = [pytest.mark.usefixtures("no_report"), pytest.mark.filterwarnings("ignore")]
every_engine = pytest.mark.parametrize("engine", [FusedEngine, ExactEngine])
SETTINGS, STEPS = SkipGram(dim=8, window=2, negatives=2), 12


@pytest.fixture(scope="module")
def data(task):
    paths = dict(key.removeprefix("data.").split("=") for key in task if key.startswith("data."))
    return BilingualDataModule.from_files(files(**paths), SETTINGS, min_count=3)


@pytest.fixture(autouse=True)
def few_steps(monkeypatch, tmp_path):
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", STEPS)
    monkeypatch.chdir(tmp_path)
    with on_threads(1):
        yield


def module_for(data, engine=FusedEngine, settings=SETTINGS):
    pieces = Pieces.with_ngrams(data.corpus.vocabulary.normalized, 3, 4)
    return SkipGramModule(data.counts, settings, engine(lr=0.03), 0.7, AttentiveGCN(8), pieces)


def train(data, module, *callbacks, ckpt_path=None, **arguments):
    quiet = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
    trainer = Trainer(callbacks=[Anchor(data.reference), *callbacks], **quiet | arguments)
    trainer.fit(module, datamodule=data, ckpt_path=ckpt_path)
    return trainer


@every_engine
def test_stock_parts_count_log_save_and_load(data, engine):
    module, logger = module_for(data, engine), CSVLogger("logs")
    saver = ModelCheckpoint(monitor="dev/p1", mode="max", save_last=True)
    trainer = train(data, module, saver, max_epochs=3, logger=logger, log_every_n_steps=1)
    assert (trainer.global_step, trainer.current_epoch) == (STEPS, 3)
    logged = pd.read_csv(f"{logger.log_dir}/metrics.csv").groupby("step").last()
    assert logged["loss/skipgram"].dropna().index.tolist() == list(range(STEPS))
    assert logged["dev/p1"].dropna().index.tolist() == [3, 7, 11]
    assert logged["loss/isomorphism"].count() == STEPS
    assert float(saver.best_model_score) == pytest.approx(logged["dev/p1"].max())

    trainer.save_checkpoint("end.ckpt")
    loaded = SkipGramModule.load_from_checkpoint("end.ckpt")
    torch.testing.assert_close(loaded.state_dict(), module.state_dict(), atol=0, rtol=0)
    assert loaded.identity() == module.identity()
    assert loaded.engine.identity() == module.engine.identity()
    assert loaded.pieces.ngrams == module.pieces.ngrams
    (scores,) = Trainer(logger=False).validate(loaded, data, verbose=False)
    assert scores["dev/p1"] == pytest.approx(logged["dev/p1"].iloc[-1])


@every_engine
def test_a_users_trainer_learns_what_ours_does(data, engine):
    theirs, ours = module_for(data, engine), module_for(data, engine, SkipGram(8, 2, 2, epochs=3))
    train(data, theirs, max_epochs=3)
    fit(ours, data.corpus, callbacks=[Anchor(data.reference)])
    assert torch.equal(theirs.word_vectors(), ours.word_vectors())


@pytest.mark.parametrize("step", [4, 6])  # at the end of an epoch, and inside one
@every_engine
def test_a_stock_checkpoint_resumes_to_the_same_vectors(data, engine, step):
    whole, resumed = module_for(data, engine), module_for(data, engine)
    train(
        data,
        whole,
        ModelCheckpoint(".", "{step}", every_n_train_steps=2, save_top_k=-1),
        max_epochs=3,
    )
    assert train(data, resumed, max_epochs=3, ckpt_path=f"step={step}.ckpt").global_step == STEPS
    assert torch.equal(whole.word_vectors(), resumed.word_vectors())


def test_a_resumed_trainer_may_have_more_epochs(data):
    train(data, module_for(data), max_epochs=2).save_checkpoint("two.ckpt")
    assert (
        train(data, module_for(data), max_epochs=4, ckpt_path="two.ckpt").global_step == 2 * STEPS
    )


@pytest.mark.parametrize("steps", [5, 40])
def test_the_rate_falls_over_max_steps(data, steps):
    seen = []

    class Watch(Callback):
        def on_train_batch_start(self, trainer, module, slab, index):
            seen.append(slab.progress)

    train(data, module_for(data), Watch(), max_steps=steps)
    assert seen == [step / steps for step in range(steps)]


def test_early_stopping_stops_on_dev(data):
    impatient = EarlyStopping("dev/p1", mode="max", min_delta=1, patience=1)
    assert train(data, module_for(data), impatient, max_epochs=6).current_epoch == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"max_epochs": 3}, "say them once"), ({"precision": "bf16-mixed"}, "32 bits")],
)
def test_a_trainer_that_contradicts_the_module_is_refused(data, arguments, cause):
    with pytest.raises(InputError, match=cause):
        train(data, module_for(data, settings=SkipGram(8, epochs=2)), **arguments)


def test_a_checkpoint_never_chooses_which_code_is_run(data):
    class Own(FusedEngine):
        pass

    train(data, module_for(data, Own), max_steps=1).save_checkpoint("own.ckpt")
    with pytest.raises(InputError, match="give it as `engine=`"):
        SkipGramModule.load_from_checkpoint("own.ckpt")
    assert SkipGramModule.load_from_checkpoint("own.ckpt", engine=Own()).steps_done == 1


def test_a_module_becomes_a_run_that_is_like_any_other(data):
    module = module_for(data)
    with pytest.raises(InputError, match="has not been trained"):
        gri.map_module(module, data, "out=run")
    dev = float(train(data, module, max_epochs=3).callback_metrics["dev/p1"])
    run = gri.map_module(module, data, "out=run")
    assert run.metrics["dev"]["p1"] == pytest.approx(dev)  # so few words make CSLS exact
    assert (run.config["module"]["epochs"], run.config["module"]["steps"]) == (3, STEPS)
    assert gri.map_module(module, data, "out=run").metrics == gri.load("run").metrics
    again = gri.map_vectors("run=run", "graph=inductive", "graph.steps=4", "out=again")
    assert set(again.graphs) == {"training", "output"}
    with pytest.raises(InputError, match="the module and its data say that"):
        gri.map_module(module, data, "data.test=other.txt", "out=other")
    module.inputs.data[0] += 1
    with pytest.raises(InputError, match="holds a finished run with other vectors"):
        gri.map_module(module, data, "out=run")


@pytest.fixture
def command(task):
    return changed(task, "experiment=gri", "epochs=3", "checks=6", "dim=8")


IMPATIENT = "callbacks=early_stopping", "callbacks.early_stopping.min_delta=1"


@pytest.mark.parametrize(
    ("keys", "steps"),
    [(["convolution=gat"], STEPS), (IMPATIENT, 6), (["trainer.max_steps=5"], 5)],
)
def test_each_group_changes_the_vectors_and_makes_another_run(command, keys, steps):
    quick = *command, "graph.steps=4"
    plain, other = gri.train(*quick, "out=plain"), gri.train(*quick, *keys, "out=other")
    assert other.history["loss/skipgram"].count() == steps
    assert not torch.equal(plain.trained.source.vectors.matrix, other.trained.source.vectors.matrix)
    with pytest.raises(InputError, match="holds a finished run with"):
        gri.train(*quick, *keys, "out=plain")


@pytest.mark.parametrize("stop", [3, 4])  # the second is after a check, and ends an epoch
def test_a_resumed_run_stops_as_early_as_an_unbroken_one(command, stop, monkeypatch):
    keys, step = changed(command, "experiment=baseline", *IMPATIENT), FusedEngine.step
    whole = gri.train(*keys, "out=whole")

    def failing(engine, module, slab):
        if slab.step == stop:
            raise InterruptedError
        return step(engine, module, slab)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(FusedEngine, "step", failing)
        gri.train(*keys, "trainer.checkpoint_minutes=1e-9", "out=broken")
    resumed = gri.train(*keys, "out=broken")
    assert resumed.metrics["resumed_from_step"] == stop
    curves = (run.history.drop(columns="words_per_second") for run in (whole, resumed))
    pd.testing.assert_frame_equal(*curves)


def test_the_graph_learns_from_seeds_that_the_loss_has_not_seen(command, monkeypatch):
    calls = []
    monkeypatch.setattr("gri.stages.graphs.train_on_unseen", lambda *given: calls.append(given))
    run = gri.train(*command, "graph.output=convolved", "out=run")
    words = run.trained.source.vocabulary
    taught, scored = (
        {words.find(word) for part in parts for word, _ in part.pairs}
        for parts in ([run.trained.taught], [run.trained.splits.dev, run.trained.splits.test])
    )
    assert len(calls) == 2  # the attention, and then the convolution
    for *_, seen, unseen, _, _ in calls:
        seen, unseen = set(seen[:, 0].tolist()), set(unseen[:, 0].tolist())
        assert seen <= taught and len(unseen) >= 20
        assert unseen.isdisjoint(taught) and scored.isdisjoint(seen | unseen)
