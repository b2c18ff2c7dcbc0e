"""A reranker and its evidence, without a run."""

import numpy as np
import yaml
from hydra.utils import instantiate

from gri.data.counts import Cooccurrence
from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.induction.reranking import Reranking
from gri.induction.retrieval import Evidence
from gri.language.collocations import find_collocations
from gri.language.cooccurrence import count_neighbors
from gri.language.language import Language
from gri.lexicon.lexicon import Lexicon, Pair
from gri.mapping.orthogonal import procrustes
from gri.runs.identity import CONF


def reranking(kind=Reranking, **keys):
    """With the shipped values for all other keys."""
    shipped = yaml.safe_load((CONF / "retrieval" / "rerank.yaml").read_text("utf-8"))
    del shipped["_target_"]
    return kind(**instantiate(shipped | {"seed": 1}, _convert_="all") | keys)


def evidence_of(source, target, seeds, withheld, links=None, given=None):
    """`given` are the pairs that a person vouches for: by default, all."""
    pairs = (*seeds, *withheld) if given is None else given
    return Evidence(
        source.vectors,
        target.vectors,
        procrustes,
        Dictionary(seeds),
        Dictionary(withheld),
        lexicon=Lexicon(tuple(Pair(*pair) for pair in pairs)),
        links=links,
        trained_words=frozenset(dict(seeds)),
        languages=(Language.learn(source, seeds), Language.learn(target)),
    )


def embedded(words, vectors, ids):
    """`ids` are the rows of a text's words, with -1 at each line's end."""
    ids = np.asarray(ids, dtype=np.int32)
    counts = np.bincount(ids[ids >= 0], minlength=len(words))
    return Embeddings(
        Vectors(Vocabulary(words), vectors.astype(np.float32)),
        counts,
        cooccurrence=Cooccurrence(*count_neighbors(ids, counts), np.zeros(len(words), np.float32)),
        collocations=find_collocations(ids, counts, words),
    )
