"""An `.npz` file whose arrays are mapped into memory, so that processes share one copy."""

import mmap
import struct
import zlib
from collections.abc import Mapping
from math import prod
from typing import IO
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends with the sizes of the name and the extra fields
_PADDING_HEADER = struct.Struct("<HH")  # an extra field's kind and size
_PADDING = 0xD935  # the kind that the zip format has for alignment
_ZIP64_FIELD_BYTES = 20


def write_aligned(stream: IO[bytes], arrays: Mapping[str, np.ndarray]) -> None:
    """As `np.savez`, but each array starts at an address from which it can be used in place."""
    with ZipFile(stream, "w") as archive:
        for name, array in arrays.items():
            member = ZipInfo(f"{name}.npy")
            headers = _LOCAL_HEADER.size + _PADDING_HEADER.size + _ZIP64_FIELD_BYTES
            gap = -(stream.tell() + headers + len(member.filename)) % npy.ARRAY_ALIGN
            member.extra = _PADDING_HEADER.pack(_PADDING, gap) + bytes(gap)
            with archive.open(member, "w", force_zip64=True) as target:
                npy.write_array(target, array, allow_pickle=False)


def map_array(stream: IO[bytes], name: str) -> np.ndarray:
    """A flat array, with its checksum verified. One that is packed or not aligned is read."""
    with ZipFile(stream) as archive, archive.open(f"{name}.npy") as source:
        member = archive.getinfo(source.name)
        if member.compress_type != ZIP_STORED:
            return npy.read_array(source, allow_pickle=False)
        file = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        sizes = _LOCAL_HEADER.unpack_from(file, member.header_offset)
        stored = file[member.header_offset + _LOCAL_HEADER.size + sum(sizes) :][: member.file_size]
        if zlib.crc32(stored) != member.CRC:
            raise BadZipFile(f"wrong checksum of {name}")
        npy.read_magic(source)
        shape, _, dtype = npy.read_array_header_1_0(source)
        array = np.frombuffer(stored, dtype, prod(shape), offset=source.tell())
        return np.require(array, requirements=["ALIGNED"])
