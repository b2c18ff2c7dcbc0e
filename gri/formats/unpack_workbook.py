"""A program: from a workbook on standard input to its visible sheets, pickled, on standard output.

A small file can unpack to any size, and the parser aborts when memory runs out. So it has a process
of its own, whose memory is the argument.
"""

import io
import pickle
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook, SheetVisibleEnum

OUT_OF_MEMORY = 3


def filled_sheets(content: bytes) -> dict[str, list[tuple[int, list[object]]]]:
    workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), {}
    for each in workbook.sheets_metadata:
        if each.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(each.name)
        if sheet.start:
            margin: list[object] = [""] * sheet.start[1]
            rows = enumerate(sheet.iter_rows(), 1)
            sheets[each.name] = [
                (n, [*margin, *row]) for n, row in rows if row.count("") < len(row)
            ]
    return sheets


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit holds already, or this is macOS
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
    try:
        pickle.dump(filled_sheets(sys.stdin.buffer.read()), sys.stdout.buffer)
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
