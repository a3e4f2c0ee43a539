"""A fake of upstream's `bend`: the command line of one release, and no compiler behind it.

Usage: fake_bend.py RELEASE BUILD [arguments of bend]

BUILD is what a program with a `!` is built for: `cpu` (no CUDA toolkit) or `cuda`. The source scripts the
rest with comments of the form `# fake: NAME`, each of which becomes a macro of `fake_binary.c`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

name, built_for, *args = sys.argv[1:]
release = tuple(map(int, name.split(".")))


def leave(code, text):
    print(text, file=sys.stderr if code else sys.stdout)
    sys.exit(code)


if os.environ.get("BEND_NO_TELEMETRY") != "1":
    leave(1, "bend: this would have contacted the update site")
if release < (2,):
    leave(0, f"bend-lang {name}") if args == ["--version"] else leave(2, "error: unrecognized subcommand")
if args == ["version" if release >= (2, 0, 17) else "--version"]:
    leave(0, f"bend {name}")
if args[0].startswith("-") or ("--check-only" in args and release < (2, 0, 17)):
    leave(1, "bend: unknown option (see bend --help)")
if not Path(args[0]).is_file():
    leave(1, f"Error: cannot read {args[0]}")

source = Path(args[0]).read_text()
script = re.findall(r"# fake: (\w+)", source)
modern_verdicts = release >= (2, 0, 32)
if "REJECT" in script:
    leave(1, "SOME PROOFS FAIL\n" * modern_verdicts + "Error:\n- observed : x (consumed more than once)")
if "NO_CLANG" in script:
    leave(1, "Error: bend needs clang 14 or newer to build binaries (found none)")
if "-o" not in args:
    if "def main" in source and "--check-only" not in args:
        leave(1, "bend: this would have run as JavaScript, on one thread")
    if "@unsafe" in source and modern_verdicts:
        leave(1, "SOME PROOFS FAIL\nError: 1 def relies on unsafe or foreign code:\n- spin")
    leave(0, "ALL PROOFS CHECK" if modern_verdicts else "All terms check.")

bangs = 0 if "DEAD_BANG" in script else source.count("!(")
cuda = built_for == "cuda" and bangs > 0
emitted = f"#define BANGS {bangs}\n" + "".join(f"#define {macro} 1\n" for macro in script)
emitted += f"#define RELEASE {release[2]}\n"
emitted += '#define OPTIONS_VARIABLE "BENDRTS"\n' * (release >= (2, 0, 38))
emitted += Path(__file__).with_name("fake_binary.c").read_text()
for output in args[2::2]:
    if output.endswith(".c"):
        Path(output).write_text(emitted)
        continue
    if cuda and "OLD_CLANG" in script:
        leave(
            1, "Error: bend needs clang 19 (Apple clang 17) or newer to build a GPU program (found clang 14)"
        )
    driver = ["-DBEND_CUDA", f"-L{os.environ.get('LD_LIBRARY_PATH', '.').partition(':')[0]}", "-lcuda"] * cuda
    if cuda and "CUDA_HOME" in os.environ and "NVRTC" in script:
        driver += [f"-L{os.environ['CUDA_HOME']}/lib64", "-Wl,--no-as-needed", "-lnvrtc"]
    if subprocess.run(["cc", "-xc", "-", "-o", output, *driver], input=emitted.encode()).returncode:
        leave(1, f"Error: clang failed to build {output}")
    if cuda and "STALE_GPU_FILE" not in script:
        Path(f"{output}.gpu").write_text("compiled kernels")
