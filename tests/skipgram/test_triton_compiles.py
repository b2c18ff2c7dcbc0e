"""Triton carries its own assembler, so the kernel can be built for a card that is not here."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("triton", reason="Triton runs only on Linux")

POINTERS = {
    "*fp32": "inputs contexts vectors changes steps totals input_shares context_shares",
    "*i32": "piece_starts pieces before after",
    "*i64": "words outputs",
}
NUMBERS = {"fp32": "rate limit per_negative", "i32": "wave waves length"}


def compile_kernels(folder, capability, **constants):
    import triton
    from triton.backends.compiler import GPUTarget

    from gri.skipgram.kernels.triton_kernel import score, update

    types = {name: kind for kind, names in (POINTERS | NUMBERS).items() for name in names.split()}
    for kernel in (score, update):
        names = kernel.arg_names
        source = triton.compiler.ASTSource(
            kernel,
            {name: types.get(name, "constexpr") for name in names},
            {name: constants[name] for name in names if name not in types},
            # As at a launch, where torch's tensors are aligned.
            {
                (i,): [["tt.divisibility", 16]]
                for i, name in enumerate(names)
                if types.get(name) in POINTERS
            },
        )
        built = triton.compile(source, GPUTarget("cuda", capability, 32))
        assert built.metadata.shared <= 99 * 1024  # what every card since Ampere has
        (folder / f"{kernel.__name__}.ptx").write_text(built.asm["ptx"])
        (folder / f"{kernel.__name__}.cubin").write_bytes(built.asm["cubin"])


@pytest.mark.parametrize("pieces", [1, 8])
def test_it_compiles_for_an_h100_with_tensor_cores_and_wide_atomics(tmp_path, pieces):
    # A process of its own, since this one's Triton interprets.
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-P", __file__, tmp_path, "90", str(pieces)]
    subprocess.run(command, env=environment, check=True)
    score, update = ((tmp_path / f"{name}.ptx").read_text() for name in ("score", "update"))
    assert ".target sm_90" in score
    assert "wgmma.mma_async" in score and "wgmma.mma_async" in update
    atomics = [line for line in update.splitlines() if re.search(r"\b(atom|red)\.global", line)]
    assert atomics and all(".v4.f32" in line for line in atomics)


if __name__ == "__main__":
    folder, capability, pieces = sys.argv[1:]
    compile_kernels(Path(folder), int(capability), WINDOW=5, WIDTH=304, PIECES=int(pieces))
