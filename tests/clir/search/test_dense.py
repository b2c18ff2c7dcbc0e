"""Fusion with a dense retriever."""

import numpy as np
import pytest
from scipy.stats import zscore

from gri.clir.search.dense.fusion import Fusion
from gri.clir.search.dense.retriever import DenseRetriever
from gri.clir.search.searcher import Searcher
from gri.core.errors import InputError

TEXTS = "red rose", "red red dress", "sure", "odd moose"


class Angles:
    """A retriever whose query is nearest to the last document."""

    def documents(self, texts):
        angles = np.array([0.3 * (3 - TEXTS.index(text)) for text in texts])
        return np.stack([np.cos(angles), np.sin(angles)], axis=1)

    def queries(self, texts):
        return np.tile([1.0, 0.0], (len(texts), 1))


def test_scores_are_the_weighted_mean_of_standard_scores(index_of):
    index = index_of(*TEXTS)
    searcher = Searcher(index)
    in_another_order = [*zip(index.documents, TEXTS, strict=True)][::-1]
    fusion = Fusion(Angles(), index, in_another_order, weight=0.3)
    found = searcher.search_all({"1": "red", "2": "кіт", "3": " "}, fusion=fusion)
    bm25, cosines = searcher.bm25.scores(found["1"].query), np.cos([0.9, 0.6, 0.3, 0])
    expected = 0.7 * zscore(bm25) + 0.3 * zscore(cosines)
    assert found["1"].hits.documents.tolist() == np.argsort(-expected).tolist()
    assert found["1"].hits.scores == pytest.approx(np.sort(expected)[::-1], abs=1e-6)
    assert found["2"].hits.documents.tolist() == [3, 2, 1, 0]
    assert not len(found["3"].hits.documents)
    with pytest.raises(InputError, match="docs= has no d0"):
        Fusion(Angles(), index, in_another_order[:-1], weight=0.3)


def test_a_model_alone_ranks_by_its_cosines(write, clir, ranked, tmp_path):
    library = pytest.importorskip("sentence_transformers")
    import transformers

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*" ".join(TEXTS).split()})]
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    folder = tmp_path / "model"
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({t: n for n, t in enumerate(tokens)}).save_pretrained(folder)
    model = library.SentenceTransformer(str(folder))
    cosines = model.similarity(model.encode(["odd rose"]), model.encode(list(TEXTS)))[0]

    docs = write("d", "".join(f"{n}\t{text}\n" for n, text in enumerate(TEXTS)))
    clir("index", docs=docs, out=tmp_path / "index")
    keys = {"index": tmp_path / "index", "topics": write("t", "1\todd rose"), "dense": str(folder)}
    expected = [str(n) for n in cosines.argsort(descending=True).tolist()]
    assert ranked(**keys, docs=docs, dense_weight=1) == {"1": expected}
    with pytest.raises(InputError, match="needs docs="):
        ranked(**keys)
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="cannot be opened"):
        ranked(**keys, docs=docs)


def test_the_hub_is_never_asked_to_convert_a_model(tmp_path, monkeypatch):
    """The hub's files are stood in for by a folder, whose only weights are a pickle."""
    pytest.importorskip("sentence_transformers")
    import transformers
    from transformers import modeling_utils

    (tmp_path / "pytorch_model.bin").touch()
    asked = []

    def load(name, model_kwargs, **_):
        config = transformers.BertConfig(num_hidden_layers=1)
        transformers.BertModel.from_pretrained(name, config=config, **model_kwargs)

    def cached_file(name, file, **_):
        return str(tmp_path / file) if (tmp_path / file).exists() else None

    monkeypatch.setattr("sentence_transformers.SentenceTransformer", load)
    monkeypatch.setattr(modeling_utils, "cached_file", cached_file)
    monkeypatch.setattr(modeling_utils, "is_offline_mode", lambda: False)
    monkeypatch.setattr(modeling_utils, "auto_conversion", lambda name, **_: asked.append(name))
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "0")
    with pytest.raises(InputError, match="cannot be opened"):
        DenseRetriever("someone/pickled")
    assert not asked
