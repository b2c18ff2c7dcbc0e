"""`gri embed`: from one corpus to a vector file."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from gri.data.vector_files import write_vectors
from gri.data.vectors import Vectors
from gri.runs.description import describe_job
from gri.runs.inputs import read_text
from gri.runs.parts import build
from gri.runs.settings import EmbedSettings, plain
from gri.runs.vector_file import VectorFile
from gri.runs.vectors import new_module
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine
from gri.skipgram.training import fit


def embed_text(config: Mapping[Any, Any]) -> Path:
    values, settings = plain(config), EmbedSettings.of(config)
    hardware = build(values, "trainer", Hardware)
    engine = build(values, "engine", Engine)
    out = VectorFile(settings.out.expanduser())
    if hardware.must_spawn:
        hardware.spawn(partial(embed_text, config))
        return out.path

    corpus, described = read_text(settings), describe_job(values)
    claim = out.claim(described) if hardware.is_leader else nullcontext(not out.path.exists())
    with hardware.threads(settings.threads), claim as has_work:
        if has_work:
            module = new_module(corpus, settings, engine)
            fit(module, corpus, hardware, checkpoint=out.checkpoint, origin=described)
            if hardware.is_leader:
                with out.writing() as draft:
                    write_vectors(draft, Vectors(corpus.vocabulary, module.word_vectors()))
    return out.path
