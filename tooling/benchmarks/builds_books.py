"""The same generated book three times: for bendbook, for markdown-exec, and with snippets alone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from bendbook.toolchains.c.compilers import QUICKER_TO_WATCH, Cc

CC = f"cc {QUICKER_TO_WATCH}" if Cc().label.startswith("gcc") else "cc"  # as bendbook starts it
Flavour = Literal["bendbook", "exec", "floor"]

PROSE = "A paragraph about the program that follows, long enough to be worth indexing for search. " * 4

_PLUGINS = {"bendbook": ["search", "bendbook"], "exec": ["search", "markdown-exec"], "floor": ["search"]}


# bendbook's plugin calls `gc.freeze()`, which also speeds up MkDocs' own work. So every book gets this hook.
_HOOK = "import gc\n\ndef on_startup(**_):\n    gc.freeze()\n"


def _write_config(root: Path, config: Mapping[str, object]) -> None:
    (root / "freeze.py").write_text(_HOOK)
    (root / "mkdocs.yml").write_text(json.dumps({**config, "hooks": ["freeze.py"]}))


def spinning(number: int, seconds: float, clock: str = "CLOCK_PROCESS_CPUTIME_ID") -> str:
    """A C program that keeps one core busy for that long."""
    return f"""\
#include <stdio.h>
#include <time.h>

static double now(void) {{
    struct timespec time;
    clock_gettime({clock}, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}}

int main(void) {{
    double end = now() + {seconds};
    while (now() < end) {{}}
    printf("program %d\\n", {number});
    return 0;
}}
"""


def long_program(number: int, functions: int = 40) -> str:
    """A C program of five lines a function, which ends at once."""
    steps = "".join(
        f"static unsigned step_{n}(unsigned x) {{\n"
        f"    /* Round {n} of program {number}. */\n"
        f"    for (int i = 0; i < {n + 3}; i++) x = (x ^ (x >> {n % 13 + 1})) * {2 * (n + number) + 1}u;\n"
        f"    return {f'step_{n - 1}(x)' if n else 'x'};\n}}\n"
        for n in range(functions)
    )
    return f'#include <stdio.h>\n{steps}int main(void) {{ printf("%u\\n", step_{functions - 1}(1)); }}\n'


def write_book(root: Path, flavour: Flavour, chapters: list[list[str]]) -> Path:
    """Each chapter quotes its programs, with their output where the flavour can give it."""
    config = {
        "site_name": "Benchmark",
        "theme": {"name": "material", "font": False},
        "plugins": _PLUGINS[flavour],
        "markdown_extensions": ["pymdownx.highlight", "pymdownx.superfences", "pymdownx.snippets"],
    }
    for folder in ("docs", "code", "bin"):
        (root / folder).mkdir(parents=True)
    _write_config(root, config)
    for index, programs in enumerate(chapters):
        parts = [f"# Chapter {index}"]
        for position, program in enumerate(programs):
            name = f"p{index}-{position}"
            (root / f"code/{name}.c").write_text(program)
            parts += [f"## Program {position}", PROSE, _example(flavour, name, program.count("\n"))]
        (root / "docs" / (f"c{index:03}.md" if index else "index.md")).write_text("\n\n".join(parts) + "\n")
    return root


def _example(flavour: Flavour, name: str, lines: int) -> str:
    if flavour == "bendbook":
        return f'{{{{ quote("{name}.c", lines="1-{lines}") }}}}\n\n{{{{ output("{name}.c") }}}}'
    quote = f'```c\n--8<-- "code/{name}.c:1:{lines}"\n```'
    run = f'```bash exec="on" result="text"\n{CC} -O2 code/{name}.c -o bin/{name} && bin/{name}\n```'
    return quote if flavour == "floor" else f"{quote}\n\n{run}"


def write_large_book(root: Path, host: Literal["mkdocs", "mdbook"], *, checked: bool) -> Path:
    """600 pages in 30 parts, with 700 includes of as many Rust files. Nothing is run."""
    for folder in ("src", "code"):
        (root / folder).mkdir(parents=True)
    summary = []
    for page in range(600):
        parts = [f"# Page {page}", *[PROSE] * 3, "```rust\nlet shown = here();\n```"]
        for number in range(page, 700, 600):
            steps = (f"fn step_{n}(x: u32) -> u32 {{\n    x * {number} + {n}\n}}\n" for n in range(10))
            (root / f"code/p{number}.rs").write_text("".join(steps))
            target = f"code/p{number}.rs:4:18"
            line = f'--8<-- "{target}"' if host == "mkdocs" else f"{{{{#include ../../{target}}}}}"
            parts += [f"## Listing {number}", f"```rust\n{line}\n```", PROSE]
        path = root / f"src/part{page // 20:02}/page{page:03}.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n\n".join(parts) + "\n")
        summary.append(f"- [Page {page}]({path.relative_to(root / 'src')})\n")
    if host == "mdbook":
        (root / "src/SUMMARY.md").write_text("".join(summary))
        own = '[preprocessor.bendbook]\ncommand = "bendbook mdbook"\nbefore = ["links"]\n'
        (root / "book.toml").write_text(own if checked else "")
        return root
    config = {
        "site_name": "Benchmark",
        "docs_dir": "src",
        "theme": {"name": "material", "font": False, "features": ["navigation.prune"]},
        "plugins": ["search", {"bendbook": {"includes": ["snippets"]}}] if checked else ["search"],
        "markdown_extensions": ["pymdownx.highlight", "pymdownx.superfences", "pymdownx.snippets"],
    }
    _write_config(root, config)
    return root


def write_chained_book(root: Path, fences: int) -> Path:
    """One chapter of Python fences, each continuing the last. `whole.py` is the same code as one program."""
    (root / "docs").mkdir(parents=True)
    texts = ["total = 0\nprint(total)", *(f"total += {n}\nprint(total)" for n in range(1, fences))]
    chapter = "# A chain\n\n"
    for n, text in enumerate(texts):
        keys = f'continues="f{n - 1}", ' if n else ""
        chapter += f'Step {n}.\n\n<!-- bendbook: example("f{n}", {keys}expect={n * (n + 1) // 2}) -->\n'
        chapter += f"```python\n{text}\n```\n\n"
    (root / "docs/index.md").write_text(chapter)
    (root / "whole.py").write_text("\n".join(texts) + "\n")
    plugins = ["search", {"bendbook": {"languages": ["python"]}}]
    _write_config(root, {"site_name": "A chain", "theme": {"name": "material"}, "plugins": plugins})
    return root
