"""The real wandb client. Its service is a stand-in on loopback, which records what it is sent."""

import hashlib
import json
import re
import signal
import struct
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pytest
from wandb.proto.wandb_internal_pb2 import Record

from tests.runs.processes import Accident, Gri, changed, metrics

KEY = "0123456789" * 4
STEP = "trainer/global_step"
SLURM_WARNING = 120  # seconds between its signal and its kill


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/graphql":  # the curves and files, which it is too busy to take
            self.send_error(503)
            return
        self.server.requests.append(request := json.loads(body))
        viewer = {"id": "1", "entity": "lab", "username": "me", "teams": {"edges": []}}
        view = {"view": {"id": "2", "name": "nw-saved-v"}, "inserted": True}
        project = {"id": "3", "name": "gri", "entity": {"id": "4", "name": "lab"}}
        if "upsertView" in request["query"]:
            self.answer({"upsertView": view})
        elif "upsertBucket" in request["query"]:
            run = {"id": "5", "name": request["variables"]["name"], "project": project}
            self.answer({"upsertBucket": {"bucket": run, "inserted": True}})
        elif re.search("createArtifact|createRunFiles", request["query"]):
            self.send_error(503)
        else:
            self.answer({"viewer": viewer, "project": None})

    def do_HEAD(self):
        self.server.requests.append({"query": self.path})
        if self.server.is_up:
            self.send_response(200)
            self.end_headers()

    do_GET = do_HEAD

    def answer(self, data):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.is_up = [], True
        server.env = {
            "HOME": str(tmp_path),
            "NETRC": str(tmp_path / "netrc"),
            "WANDB_API_KEY": "",
            "WANDB_BASE_URL": address,
            "WANDB_ERROR_REPORTING": "false",
            # wandb's look at the machine would go beyond the test's own files and servers.
            "WANDB__DISABLE_STATS": "true",
            "WANDB__DISABLE_MACHINE_INFO": "true",
            "WANDB__STATS_COREWEAVE_METADATA_BASE_URL": address,
            "no_proxy": "127.0.0.1",
        }
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def records(path):
    """A `.wandb` file is a LevelDB log: blocks of 32 KiB that hold the pieces of records."""
    content, at, pieces = path.read_bytes(), 7, b""
    assert content.startswith(b":W&B")
    while at + 7 <= len(content):
        if (left := -at % 32768) < 7 and left:
            at += left
            continue
        _, size, kind = struct.unpack_from("<IHB", content, at)
        pieces, at = pieces + content[at + 7 : at + 7 + size], at + 7 + size
        if kind in (1, 4):  # a whole record, or its last piece
            yield Record.FromString(pieces)
            pieces = b""


def values(items):
    return {".".join(each.nested_key) or each.key: json.loads(each.value_json) for each in items}


class Logged:
    """What `wandb sync` would upload from one offline folder."""

    def __init__(self, folder):
        self.files, every = folder / "files", list(records(next(folder.glob("*.wandb"))))
        kinds = "run", "history", "summary", "artifact", "exit"
        of = {
            kind: [getattr(each, kind) for each in every if each.HasField(kind)] for kind in kinds
        }
        self.run, self.artifacts, self.status = (
            of["run"][0],
            of["artifact"],
            of["exit"][0].exit_code,
        )
        self.config = values(self.run.config.update)
        self.history = pd.DataFrame([values(each.item) for each in of["history"]])
        self.summary = values(item for each in of["summary"] for item in each.update)

    def table(self, name):
        path = self.history[f"{name}.path"].dropna().item()
        content = json.loads((self.files / path).read_text("utf-8"))
        return pd.DataFrame(content["data"], columns=content["columns"])


def logged(run):
    return [Logged(folder) for folder in sorted(run.glob("wandb/offline-run-*"))]


def test_with_no_key_each_job_of_a_sweep_logs_its_own_run_offline(task, service, tmp_path):
    keys = changed(task, "logger=wandb", "loss=l2", "alpha=0.5,0.9", "checks=2", "out=my-sweep")
    shown = Gri(tmp_path, "train", "-m", *keys, env=service.env).succeed().err
    assert "wandb logs offline (there is no key" in shown
    assert service.requests == []

    folder = tmp_path / "my-sweep" / "alpha=0.9"
    (other,), (ours,) = logged(folder.with_name("alpha=0.5")), logged(folder)
    assert other.run.run_id != ours.run.run_id
    assert other.run.run_group == ours.run.run_group == "my-sweep"
    assert (ours.run.display_name, ours.run.project, ours.status) == ("alpha=0.9", "gri", 0)
    assert [ours.config[key] for key in ("alpha", "thr", "loss")] == [0.9, 0.5, "l2"]
    assert len(list(tmp_path.glob(shown.split("wandb sync ")[-1].split()[0]))) == 1

    curves, kept = ours.history.groupby(STEP).last(), pd.read_csv(folder / "history.csv")
    for name in (
        *("loss/skipgram", "loss/isomorphism", "words_per_second"),
        *("dev/p1", "isometry/pearson", "isometry/eigenvector_similarity"),
    ):
        assert curves[name].count() >= 2
        assert list(curves[name].dropna()) == pytest.approx(list(kept[name].dropna()), rel=1e-6)

    dev, words = metrics(folder)["dev"], ours.table("translations/dev")
    assert ours.summary["dev/p1"] == dev["p1"] == (words["rank"] == 1).sum() / dev["covered"]
    assert set(words["word"][words["rank"] == 1]).isdisjoint(ours.table("errors/dev")["word"])
    assert set(ours.table("spectra_table")["lineKey"]) == {"source", "target"}
    (lexicon,) = (each.manifest.contents for each in ours.artifacts if each.type == "lexicon")
    digest = b64encode(hashlib.md5((folder / "lexicon.tsv").read_bytes()).digest()).decode()
    assert [(each.path, each.digest) for each in lexicon] == [("lexicon.tsv", digest)]


def test_a_resumed_job_continues_its_run_though_the_service_is_down(task, service, tmp_path):
    service.is_up = False
    command, env = ("train", *task, "logger=wandb", "out=run"), service.env | {"WANDB_API_KEY": KEY}
    Gri(tmp_path, *command, accident=Accident(signal.SIGTERM, "train_source", 30), env=env).wait()
    assert "does not answer" in Gri(tmp_path, *command, env=env).succeed().err
    parts = logged(tmp_path / "run")
    assert len({part.run.run_id for part in parts}) == 1
    assert [part.status for part in parts] == [1, 0]
    steps = pd.concat(part.history for part in parts).dropna(subset="loss/skipgram")[STEP]
    assert list(steps) == list(range(100))


def test_an_upload_that_times_out_says_how_to_finish_it(task, service, tmp_path):
    env = service.env | {"WANDB_API_KEY": KEY, "WANDB_FINISH_TIMEOUT": "1"}
    shown = Gri(tmp_path, "train", *task, "logger=wandb", "out=run", env=env).succeed().err
    assert "offline" not in shown
    assert "wandb did not take the results, which are in run: Artifact upload wait timed" in shown
    (kept,) = tmp_path.glob(shown.split("To upload this run: wandb sync ")[1].split()[0])
    assert any(record.HasField("history") for record in records(next(kept.glob("*.wandb"))))


def test_a_stopped_job_does_not_wait_for_a_busy_service(task, service, tmp_path):
    stop, env = Accident(signal.SIGTERM, "train_source", 30), service.env | {"WANDB_API_KEY": KEY}
    job = Gri(tmp_path, "train", *task, "logger=wandb", "out=run", accident=stop, env=env)
    job.wait_until_stopped()
    stopped = time.monotonic()
    assert "To upload this run: wandb sync" in job.wait().err
    assert time.monotonic() - stopped < SLURM_WARNING
    assert "offline" not in job.err


def test_the_default_logger_sends_nothing_even_with_a_key(task, service, tmp_path):
    Gri(tmp_path, "train", *task, "out=run", env=service.env | {"WANDB_API_KEY": KEY}).succeed()
    assert service.requests == []
    assert not list(tmp_path.rglob("wandb"))


def test_the_dashboard_is_saved_with_its_panels(service, tmp_path):
    pytest.importorskip("wandb_workspaces", reason="the dashboard extra is not installed")
    assert "there is no key" in Gri(tmp_path, "dashboard", env=service.env).fail()
    env = service.env | {"WANDB_API_KEY": KEY}
    saved = Gri(tmp_path, "dashboard", "group=my-sweep", env=env).succeed()
    assert saved.out.strip().endswith("/lab/gri?nw=saved")

    (view,) = (each["variables"] for each in service.requests if "upsertView" in each["query"])
    section = json.loads(view["spec"])["section"]
    parallel, scatter = section["panelBankConfig"]["sections"][0]["panels"]
    assert [column["accessor"] for column in parallel["config"]["columns"]] == [
        *("config:alpha.value", "config:thr.value", "config:loss.value", "summary:dev/p1")
    ]
    axes = scatter["config"]["xAxis"], scatter["config"]["yAxis"]
    assert axes == ("summary:isometry/eigenvector_similarity", "summary:dev/p1")
    assert "my-sweep" in json.dumps(section["runSets"][0]["filters"])
