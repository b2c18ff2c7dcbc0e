"""Importing torch and Lightning, which is most of the time that a small run takes."""

import atexit
import gc
import sys
from importlib import import_module


def preload(module: str) -> None:
    """Import a module that brings torch, and keep the garbage collector off all that it makes.

    Those million objects live as long as the process, and would be walked again and again.
    """
    if "torch" in sys.modules or not gc.isenabled():  # then the process is someone else's program
        return
    gc.disable()
    try:
        import_module(module)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # or Triton's extension reports them as leaked
