"""`python -m tests.benchmarks [TOPIC...]`: every benchmark, or the named ones, each in a process with one thread."""

import os
import platform
import subprocess
import sys
from pathlib import Path

from omicslib.base.parallel import THREAD_LIMITS

HERE = Path(__file__).parent


def main():
    known = [path.stem.removeprefix("bench_") for path in sorted(HERE.glob("bench_*.py"))]
    if unknown := [topic for topic in sys.argv[1:] if topic not in known]:
        sys.exit(f"there is no benchmark {unknown[0]!r}; there are {', '.join(known)}")
    environment = {**os.environ, **dict.fromkeys(THREAD_LIMITS, "1"), "TQDM_DISABLE": "1"}
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for topic in sys.argv[1:] or known:
        print(f"\n== {topic}", flush=True)
        command = [sys.executable, "-m", f"tests.benchmarks.bench_{topic}"]
        if subprocess.run(command, cwd=HERE.parent.parent, env=environment).returncode:
            failed.append(topic)
    if failed:
        sys.exit(f"\ndid not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
