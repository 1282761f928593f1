"""How long `memlite sync` takes with nothing new, as a multiple of the first sync's time."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from memlite_hooks.base.settings import Settings

RUNS = 5


def measure(settings: Settings, home: Path) -> dict[str, float]:
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "MEMLITE_DB_PATH": settings.db_path}

    def sync(*target: Path) -> tuple[float, str]:
        started = time.perf_counter()
        command = [Path(sys.executable).with_name("memlite"), "sync", *target]
        done = subprocess.run(command, env=env, check=True, capture_output=True, text=True)
        return time.perf_counter() - started, done.stdout

    subprocess.run(["git", "init", "-q", "--bare", home / "git"], env=env, check=True)
    figures = {}
    for name in ("folder", "git"):
        first, _ = sync(home / name)
        seconds, reports = zip(*(sync() for _ in range(RUNS)), strict=True)
        assert all("nothing new" in report for report in reports)
        figures |= {
            f"first_{name}_sync_s": first,
            f"idle_{name}_sync_s": median(seconds),
            f"idle_{name}_sync_x": median(seconds) / first,
        }
    return figures
