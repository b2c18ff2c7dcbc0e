"""`python -m experiments.paper`."""

import logging
import sys

from experiments.paper.definitions import METHODS, TABLES
from experiments.paper.options import PaperOptions, Request
from gri.core.errors import InputError


def main(arguments: list[str]) -> None:
    if not arguments or {"-h", "--help"} & set(arguments):
        titles = [f"  {name:<9} {table.title}" for name, table in TABLES.items()]
        methods = f"Methods: {', '.join(METHODS)}"
        keys = PaperOptions.help()
        print("\n".join([keys, "", "Tables:", *titles, "", methods]))
    else:
        tabulate(Request(arguments))


def tabulate(request: Request) -> None:
    from experiments.paper import mistakes, ranking, scores, stages
    from experiments.paper.study import Replication

    kinds = {
        "precision": scores.precision,
        "engines": scores.engines,
        "isometry": scores.isometry,
        "errors": mistakes.kinds,
        "changes": mistakes.changes,
        "measures": ranking.measures,
        "stages": stages.stages,
    }
    study = Replication(request)
    tables = {name: study.chosen(TABLES[name]) for name in request.tables}
    for name, table in tables.items():
        if TABLES[name].rows and not table.rows:
            raise InputError(f"rows= names none of {name}'s: {', '.join(TABLES[name].rows)}")
    if request.options.train:
        study.train(list(dict.fromkeys(job for t in tables.values() for job in study.jobs(t))))
    for name, table in tables.items():
        sheets = [sheet for sheet in kinds[table.kind](study, table) if sheet.shown]
        if not sheets:
            raise InputError(f"too few runs are finished for {name}", study.root)
        for sheet in sheets:
            sheet.write(study.root, "-".join([name, *request.langs]), table.title)
            print(sheet.markdown(table.title))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gri").setLevel(logging.INFO)
    try:
        main(sys.argv[1:])
    except InputError as error:
        sys.exit(f"paper: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
