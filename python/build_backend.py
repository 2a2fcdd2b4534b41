"""Builds the wheel, as a backend for pip and other front ends (PEP 517).

The setting `build-dir` names a CMake build of gtc to take the library from. Without it, the library
is built in a temporary folder.
"""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(gtc VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]
NAME = f"gtc-{VERSION}"
# The package calls the library through ctypes, so it suits any build of Python.
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
METADATA = (f"Metadata-Version: 2.1\nName: gtc\nVersion: {VERSION}\n"
            "Summary: Check protocols, and hold a program's events to them\n"
            "Requires-Python: >=3.11\nClassifier: Typing :: Typed\n")

Settings = Optional[dict[str, str]]


def run(*command: "str | Path") -> None:
    subprocess.run(command, check=True)


def build_library(folder: Path) -> Path:
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DGTC_BUILD_TESTS=OFF", "-DGTC_NATS=OFF",
        f"-DCMAKE_PREFIX_PATH={os.environ.get('CONDA_PREFIX', '')}")
    run("cmake", "--build", folder, "--target", "gtc_library")
    return folder


def write_wheel(path: Path, contents: Path, record: str) -> None:
    rows = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
        for file in sorted(filter(Path.is_file, contents.rglob("*"))):
            name, data = file.relative_to(contents).as_posix(), file.read_bytes()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
            rows.append(f"{name},sha256={digest.decode()},{len(data)}\n")
            wheel.write(file, name)
        wheel.writestr(record, "".join(rows) + f"{record},,\n")


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: Settings = None) -> str:
    info = Path(metadata_directory, f"{NAME}.dist-info")
    info.mkdir(parents=True)
    (info / "METADATA").write_text(METADATA, "utf-8")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: gtc\nRoot-Is-Purelib: false\nTag: {TAG}\n", "utf-8")
    shutil.copy(ROOT / "LICENSE", info)
    return info.name


def build_wheel(wheel_directory: str, config_settings: Settings = None,
                metadata_directory: Optional[str] = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        build = (config_settings or {}).get("build-dir") or build_library(Path(scratch, "build"))
        contents = Path(scratch, "contents")
        run("cmake", "--install", build, "--component", "wheel", "--prefix", contents)
        info = prepare_metadata_for_build_wheel(str(contents))
        wheel = Path(wheel_directory, f"{NAME}-{TAG}.whl")
        write_wheel(wheel, contents, f"{info}/RECORD")
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    archive = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "PKG-INFO").write_text(METADATA, "utf-8")
        run("git", "-C", ROOT, "archive", f"--prefix={NAME}/", f"--add-file={scratch}/PKG-INFO",
            "-o", archive, "HEAD")
    return archive.name
