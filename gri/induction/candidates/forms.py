"""Other forms of the best candidates, since vectors often find the right word in a wrong form."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeInt

from gri.induction.components import CandidateSource, Learnt, Proposals
from gri.induction.knowledge.queries import Queries


class OtherForms(CandidateSource):
    expands: ClassVar[bool] = True

    # How many of each source's first candidates. A precedent is the likeliest to need inflecting.
    of: dict[str, NonNegativeInt] = {"meanings": 3, "precedents": 4, "spelling": 2}  # noqa: RUF012

    def propose(self, queries: Queries, learnt: Learnt) -> Proposals:
        nothing = np.full((len(queries), 0), -1)
        firsts = [queries.proposed.get(name, nothing)[:, :n] for name, n in self.of.items()]
        heads = np.hstack([nothing, *firsts])
        forms = np.where(heads[..., None] < 0, -1, queries.knowledge.forms[heads])
        return forms.reshape(len(queries), -1)
