"""Commands as a user types them, in the test's own folder."""

from pathlib import Path

from gri.commands.clir import main as clir

QUICK = "min_count=1", "dim=4", "epochs=1", "sample=0", "threads=1"


def put(name, *lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def found(documents, queries, *keys):
    """The numbers of the documents that each query finds, from 1."""
    put("docs.tsv", *(f"{n}\t{text}" for n, text in enumerate(documents, 1)))
    put("topics.tsv", *(f"{n}\t{text}" for n, text in enumerate(queries, 1)))
    Path("hits.run").unlink(missing_ok=True)
    clir(["search", "docs=docs.tsv", "topics=topics.tsv", "out=hits.run", *keys])
    rows = [line.split() for line in Path("hits.run").read_text().splitlines() if line[0] != "#"]
    return [
        sorted(int(row[2]) for row in rows if row[0] == str(n + 1)) for n in range(len(queries))
    ]


def embedded(lines, *keys):
    """The vocabulary that `gri embed` finds."""
    from gri.commands.embed import main as embed

    embed([f"text={put('text.txt', *lines)}", "out=out.vec", *QUICK, *keys])
    return {row.split()[0] for row in Path("out.vec").read_text("utf-8").splitlines()[1:]}
