import json
import shutil

import pytest
import torch

import gri
from gri.core.errors import InputError
from gri.induction.knowledge.encoder import EncoderSettings, WordEncoder
from gri.induction.retrieval import Translator
from tests.induction.making import reranking

transformers = pytest.importorskip("transformers")

COMMIT = "0123456789abcdef0123456789abcdef01234567"
BRIEF = {"rounds": 0, "encoder_layers": 1, "ranker": {"steps": 5}}
BRIEF |= {"encoder_tuning": {"least_matched": 0}}


def tiny_bert(folder, dtype=torch.float32):
    letters = "бкмаоdrsue"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(tokens), num_hidden_layers=2, **sizes)
    model = transformers.BertModel(config).to(dtype)
    model.save_pretrained(folder)
    transformers.BertTokenizer({t: n for n, t in enumerate(tokens)}).save_pretrained(folder)
    return model


@pytest.fixture
def hub_snapshot(tmp_path, monkeypatch):
    """Where the hub's client, kept offline, finds the model `maker/tiny`."""
    repository = tmp_path / "hub" / "models--maker--tiny"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return repository / "snapshots" / COMMIT


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_an_encoder_of_any_precision_is_tuned_and_stored(evidence, tmp_path, dtype):
    given = tiny_bert(tmp_path / "bert", dtype).encoder.layer[0].output.dense.weight
    fitted = reranking(encoder=str(tmp_path / "bert"), **BRIEF).fit(evidence)
    fitted.save(tmp_path / "model")
    shutil.rmtree(tmp_path / "bert")
    opened, word = Translator.load(tmp_path / "model"), evidence.source.vocabulary[-1]
    assert dict(opened.rank([word], 3)[0]) == pytest.approx(dict(fitted.rank([word], 3)[0]))
    assert "encoder/csls" in opened.ranker.names
    (tuned,) = opened.model.encoded.encoder.model.encoder.layer
    assert 0 < (tuned.output.dense.weight - given).abs().max() < 1e-3


def test_a_run_records_the_commit_of_a_hub_model(evidence, hub_snapshot, tmp_path):
    tiny_bert(hub_snapshot)
    reranking(encoder="maker/tiny", **BRIEF).fit(evidence).save(tmp_path / "model")
    stored = json.loads((tmp_path / "model/settings/manifest.json").read_text())["values"]
    assert stored["fitted_by"]["encoder"] == "maker/tiny"
    assert stored["fitted_by"]["encoder_revision"] == COMMIT


def test_a_hub_model_without_safetensors_never_reaches_transformers(hub_snapshot, monkeypatch):
    torch.save(tiny_bert(hub_snapshot).state_dict(), hub_snapshot / "pytorch_model.bin")
    (hub_snapshot / "model.safetensors").unlink()
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", None)
    with pytest.raises(InputError, match=r"encoder=maker/tiny: it has no model\.safetensors"):
        reranking(encoder="maker/tiny")


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_damaged_encoder_is_refused_before_training(name, tmp_path):
    tiny_bert(tmp_path / "bert")
    (tmp_path / "bert" / name).write_text("cut off")
    keys = f"retrieval.encoder={tmp_path / 'bert'}", f"out={tmp_path / 'run'}"
    with pytest.raises(InputError, match=r"retrieval\.encoder=.*cannot be opened"):
        gri.train("data=toy", "experiment=best", *keys)
    assert not (tmp_path / "run").exists()


def test_an_encoder_that_does_not_know_the_language_changes_no_answer(evidence, tmp_path, caplog):
    tiny_bert(tmp_path / "bert")
    keys = BRIEF | {"encoder_tuning": {"least_matched": 0.2}, "encoder_epochs": 0}
    words = evidence.source.vocabulary.words[-10:]
    with_it = reranking(encoder=str(tmp_path / "bert"), **keys).fit(evidence)
    assert "does not seem to know these languages" in caplog.text
    assert with_it.rank(words, 3) == reranking(**keys).fit(evidence).rank(words, 3)


def test_a_sentence_encoder_gives_its_pooled_output(tmp_path):
    model = tiny_bert(tmp_path).eval()
    encoder = WordEncoder.open(tmp_path, EncoderSettings(pooler=True))
    pooled = model(**encoder.tokenizer(["мак"], return_tensors="pt")).pooler_output.detach()
    assert encoder.embed(["мак", "due"])[:1] == pytest.approx(pooled / pooled.norm(), abs=1e-5)


def test_an_untuned_model_encodes_its_targets_once(evidence, hub_snapshot, monkeypatch, tmp_path):
    monkeypatch.setenv("GRI_CACHE", str(tmp_path / "cache"))
    tiny_bert(hub_snapshot)
    method, sizes, embed = (
        reranking(encoder="maker/tiny", encoder_epochs=0, **BRIEF),
        [],
        WordEncoder.embed,
    )
    monkeypatch.setattr(WordEncoder, "embed", lambda e, w: sizes.append(len(w)) or embed(e, w))
    first, second = (method.fit(evidence).model.encoded for _ in range(2))
    assert sizes.count(len(evidence.target.vocabulary)) == 1
    assert (first.matrix == second.matrix).all()
