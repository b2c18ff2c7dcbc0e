"""The base of every group of tuned numbers. A run stores them, and so never reads our defaults."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(gt=0, lt=1)]


class Tuned(BaseModel):
    """A field that is added later needs a default under which stored runs answer as before."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
