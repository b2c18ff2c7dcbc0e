"""A key either acts or is refused."""

import pytest

from gri.cli import main

MAP = "map source=s target=t"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train data=toy +trainer.bogus=7", "there is no key 'trainer.bogus'"),
        ("train data=toy +trainer.gradient_clip_val=1", "gradient_clip_val cannot be set"),
        ("train data=toy +trainer.max_epochs=3", "give epochs="),
        ("train data=toy trainer.max_steps=0", "must be a whole number above 0"),
        ("train data=toy +trainer.profiler=bogus", "trainer.profiler=bogus: "),
        ("train data=toy graph=none convolution=gat", "has no effect without a graph"),
        ("train data=toy convolution=gat +convolution.layer.bogus=1", "cannot be made"),
        ("train data=toy callbacks=early_stopping checks=0", "which checks=0 never logs"),
        ("train data=toy callbacks=early_stopping +callbacks.early_stopping.x=1", "no key"),
        (f"{MAP} trainer.max_steps=5", "which trains nothing"),
        (f"{MAP} callbacks=early_stopping", "which trains nothing"),
        ("train data=toy +graph.convolution._target_=torch.nn.ReLU", "no key 'graph.convolution'"),
        ("train data=toy graph=none +graph.thr=0.1", "graph=none has no keys"),
        ("train data=toy loss=none +loss.init=true", "loss=none has no keys"),
        ("train data=toy +engine.momentum=1", "no key 'engine.momentum'"),
        ("train data=toy +mapping.steps=1", "no key 'mapping.steps'"),
        ("train data=toy +retrieval.k=1", "no key 'retrieval.k'"),
        ("train data=toy +logger.project=x", "no key 'logger.project'"),
        ("train data=toy +data.lang=uk", "no key 'data.lang'"),
        ("train data=toy experiment=best +retrieval.depth=1", "no key 'retrieval.depth'"),
        ("train data=toy experiment=best +retrieval.ranker.x=1", "no key 'ranker.x'"),
        ("train data=toy +settings_from=0.1.0", "no key 'settings_from'"),
        ("train data=toy hydra.run.dir=elsewhere", "hydra.run.dir has no effect"),
        ("train -m data=toy hydra.sweep.dir=elsewhere", "hydra.sweep.dir has no effect"),
        ("train -m data=toy +trainer.bogus=1,2", "no key 'trainer.bogus'"),
        ("train hydra/sweeper=search hydra.sweeper.storage=sqlite:///a", "is not supported"),
        (f"{MAP} +bogus=1", "there is no key 'bogus'"),
        (f"{MAP} +data.source_text=a", "no key 'data.source_text'"),
        (f"{MAP} experiment=best epochs=3", "no key 'epochs' in gri map, which trains nothing"),
        (f"{MAP} loss=l2", "which trains nothing"),
        (f"{MAP} engine.lr=0.1", "which trains nothing"),
        (f"{MAP} trainer.devices=2", "runs in one process"),
        ("embed text=t out=o +loss=l2", "there is no key 'loss'"),
        ("evaluate run=r dictionary=d max_words=5", "max_words= is for source="),
        ("clir predict model=m x=1 v=1 lexicon=l", "leave out lexicon="),
        ("train data=toy seed=1 seed=2", "seed= is given twice"),
        ("train data=toy ++seed=1 seed=2", "seed= is given twice"),
        ("map run=r corrections=a corrections=b", "corrections= is given twice"),
        ("clir search docs=a docs=b query=c", "docs= is given twice"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(command, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as refusal:
        main(command.split())
    assert cause in refusal.value.code
    assert not list(tmp_path.iterdir())
