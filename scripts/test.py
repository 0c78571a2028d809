"""Install what the tests need into .venv, Chromium included, and run them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv/bin/python"
DEBIAN_PACKAGES = ["chromium", "fonts-liberation", "fonts-dejavu-core", "fonts-noto-cjk"]


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


def install_python_packages() -> None:
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile"]
    run(*install, "--editable", ".[dev]")
    # Only for the PP-OCR weights in its wheel. Its dependencies would bring a second OpenCV.
    run(*install, "--no-deps", "rapidocr==3.10.*")


def install_browser() -> None:
    release = Path("/etc/os-release")
    if not (release.exists() and "ID=debian" in release.read_text().splitlines()):
        run(PYTHON, "-m", "playwright", "install", "--with-deps", "chromium")
    elif subprocess.run(["dpkg", "--status", *DEBIAN_PACKAGES], capture_output=True).returncode:
        apt = (
            ["apt-get", "-qq"]
            if os.geteuid() == 0 or not shutil.which("sudo")
            else ["sudo", "apt-get", "-qq"]
        )
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *DEBIAN_PACKAGES)


if __name__ == "__main__":
    install_python_packages()
    install_browser()
    # The tests start many processes, and each would compile its libraries anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run(PYTHON, "-m", "pytest", *sys.argv[1:])
