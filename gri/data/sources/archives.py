"""Debian packages and publishers' archives, unpacked in memory without root."""

import gzip
import io
import lzma
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from gri.data.sources.downloads import download_file

Members = dict[str, bytes]  # an archive's files, by name without folders

# What reading the members of a damaged archive may raise.
DAMAGE = (
    *(EOFError, KeyError, IndexError, ValueError, struct.error),
    *(gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error),
)
_APT_SECONDS = 300


def from_debian(packages: Sequence[str]) -> dict[str, Members]:
    """Fetch packages through apt, with package lists of our own. A failure is an `OSError`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lists" / "partial").mkdir(parents=True)
        _apt_get(folder, "update")
        _apt_get(folder, "download", *packages)
        return {path.name.partition("_")[0]: _deb_members(path) for path in folder.glob("*.deb")}


def from_url(url: str) -> Members:
    """Fetch a zip or tar archive."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "archive"
        download_file(url, path)
        if not url.endswith(".zip"):
            return _tar_members(path.read_bytes())
        with zipfile.ZipFile(path) as archive:
            return {PurePosixPath(name).name: archive.read(name) for name in archive.namelist()}


def _apt_get(folder: Path, *arguments: str) -> None:
    # The system's update hooks write outside our folder, so they are cleared.
    hooks = "APT::Update::Pre-Invoke APT::Update::Post-Invoke APT::Update::Post-Invoke-Success"
    settings = folder / "apt.conf"
    settings.write_text("".join(f"#clear {hook};\n" for hook in hooks.split()))
    options = [f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}"]
    options += ["Acquire::Languages=none", "Acquire::Retries=2"]
    command = ["apt-get", "-qq", "-c", str(settings), *(f"-o{option}" for option in options)]
    try:
        done = subprocess.run(
            [*command, *arguments], cwd=folder, capture_output=True, timeout=_APT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"apt-get {arguments[0]} timed out") from None
    # One broken repository fails an update, yet the others may well have the packages.
    if done.returncode and arguments[0] != "update":
        raise OSError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])


def _deb_members(package: Path) -> Members:
    """dpkg comes with apt, and reads Ubuntu's zstd packages, which `tarfile` cannot."""
    command = ["dpkg-deb", "--fsys-tarfile", str(package)]
    return _tar_members(subprocess.run(command, capture_output=True).stdout)


def _tar_members(content: bytes) -> Members:
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {
            PurePosixPath(member.name).name: stream.read()
            for member in archive
            if member.isfile() and (stream := archive.extractfile(member))
        }
