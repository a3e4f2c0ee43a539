"""Records the book in this folder, with no network: python3 record.py [NAME] [options of `bendbook record`]

It needs only Python and the compilers of the book's examples. `bendbook pack` put it here.
"""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path


def main() -> int:
    here = Path(__file__).resolve().parent
    plan = json.loads((here / "pack.json").read_text())
    if f"{sys.version_info.major}.{sys.version_info.minor}" != plan["python"]:
        sys.exit(
            f"This was packed for Python {plan['python']}; run it with that, or pack again with --python."
        )
    if sys.version_info.micro < plan["oldest"]:
        sys.exit(
            f"This needs Python {plan['python']}.{plan['oldest']} or later; "
            f"pack again with --python {sys.version.split()[0]}"
        )
    venv.create(here / "venv", symlinks=True)

    # NVIDIA's packages of this Python are not in the new environment.
    nvrtc = [
        str(file.parent) for folder in sys.path for file in Path(folder).glob("nvidia/*/lib/libnvrtc.so.*")
    ]
    libraries = os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *nvrtc]))

    def python(*args: str | Path) -> int:
        env = os.environ | ({"LD_LIBRARY_PATH": libraries} if libraries else {})
        return subprocess.run([here / "venv/bin/python", "-I", *args], cwd=here / "book", env=env).returncode

    (pip,) = here.glob("wheels/pip-*.whl")
    wheels = sorted(set(here.glob("wheels/*.whl")) - {pip})
    if python(pip / "pip", "--isolated", "install", "--quiet", "--no-index", "--no-deps", *wheels):
        return 1
    python("-m", "bendbook", "doctor", "-f", plan["config"])
    record = ["-m", "bendbook", "record", "-f", plan["config"], *sys.argv[1:]]
    has_options = any(word.startswith("-") for word in sys.argv[1:])
    first = [] if has_options else [f"--lane={lane}" for lane in plan["lanes"]]
    refused = (python(*record, *first) if first else 0) or python(*record)
    print(f"The book is in {here / 'book'}. Copy the recording to the same place in your own.", flush=True)
    failed = python("-m", "pytest", *plan["tests"]) if plan["tests"] else 0
    if failed:
        print("The tests failed; see above.")
    return 1 if failed or refused else 0


if __name__ == "__main__":
    sys.exit(main())
