"""What a program may read: Python's libraries, time zones and fonts."""

import json
import sys
import sysconfig
import zoneinfo
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "/dev/null", "/dev/urandom"),
    *("/System/Library", "/Library/Fonts"),
)


def readable() -> list[Path]:
    # Not all of sys.path: a script's folder or an editable checkout holds its owner's files too.
    installed = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    python = [str(PACKAGE), sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", *installed]
    places = {Path(place).resolve() for place in [*python, *zoneinfo.TZPATH, *_SYSTEM]}
    return sorted(place for place in places if place.exists())


def macos_profile(folder: Path) -> str:
    """For `sandbox-exec`, which confines the whole server. Jobs lose `fork` through a resource limit."""

    def beneath(*places: Path) -> str:
        return " ".join(f"(subpath {json.dumps(str(p.resolve()), ensure_ascii=False)})" for p in places)

    python = beneath(Path(sys.executable), Path(sys.base_prefix, "Resources"))
    return f"""
        (version 1)
        (deny default)
        (import "system.sb")
        (deny network*)
        (allow process-fork file-read-metadata)
        (allow signal (target same-sandbox))
        (allow process-exec file-read* {python})
        (allow file-read* file-map-executable {beneath(*readable(), Path(sys.prefix, "pyvenv.cfg"))})
        (allow file-read* (literal {json.dumps(str(PACKAGE.parent), ensure_ascii=False)}))
        (allow file-read* file-write* {beneath(folder)})
        (deny file-read-data file-write-create {beneath(folder / "outside")})
    """
