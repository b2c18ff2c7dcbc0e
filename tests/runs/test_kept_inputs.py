from gri.commands import map as gri_map
from gri.core.cache import keeping_inputs
from gri.data import vector_files


def test_a_sweep_parses_each_vector_file_once(no_report, monkeypatch, tmp_path):
    parsed, parse = [], vector_files._parse
    monkeypatch.setattr(vector_files, "_parse", lambda *how: parsed.append(how[0]) or parse(*how))
    for side in "st":
        rows = [f"{side}{n} {n % 3} {n % 5} {n % 7 + 1}\n" for n in range(30)]
        (tmp_path / f"{side}.vec").write_text("".join(rows))
    (tmp_path / "pairs.txt").write_text("".join(f"s{n} t{n}\n" for n in range(30)))
    monkeypatch.chdir(tmp_path)
    files = "source=s.vec", "target=t.vec", "data.train=pairs.txt"
    gri_map.main(["-m", *files, "mapping=procrustes,vecmap", "threads=1", "out=sweep"])
    assert sorted(path.name for path in parsed) == ["s.vec", "t.vec"]


def test_no_job_sees_anothers_change_or_a_files_old_content(tmp_path):
    path = tmp_path / "words.vec"
    path.write_text("a 1 2\nb 3 4\n")
    with keeping_inputs():
        vector_files.read_vectors(path).matrix.zero_()
        assert vector_files.read_vectors(path).matrix.tolist() == [[1, 2], [3, 4]]
        assert len(vector_files.read_vectors(path, limit=1).vocabulary) == 1
        path.write_text("a 5 6\nb 7 8\n")
        assert vector_files.read_vectors(path).matrix.tolist() == [[5, 6], [7, 8]]
