"""The `bendlet` command, which takes upstream `bend`'s command line."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bendlet import VERSION, toolchain
from bendlet.errors import BendletError, Misuse, ToolFailure, Unsupported

HELP = f"""bendlet {VERSION}: a checker and compiler for Bend 2

  bendlet FILE.bend [ARGUMENT...]   check the file, then run its main
  bendlet FILE.bend --check-only    check the file and its imports
  bendlet FILE.bend -o OUT          build a binary, or write OUT.c or the kernel OUT.cu; may be repeated
  bendlet version

If $BENDLET_PROOFS names a file, the names of the proofs that FILE.bend holds are written to it.

Exit status: 1, upstream Bend would reject the program; 3, bendlet does not support it;
4, bendlet or the C compiler ($CC, default cc) failed. A built program explains itself with +RTS --help."""

UNSUPPORTED_OPTIONS = {
    "--verdict": "the second kernel",
    "--checkup": "checking imports one by one",
    "--publish": "the hub",
}
UNSUPPORTED_OUTPUTS = {".js": "the JavaScript target", ".cjs": "the JavaScript target"}
UNSUPPORTED_OUTPUTS |= {".mjs": "the JavaScript target", ".bendtt": "the second kernel (the .bendtt export)"}
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


@dataclass
class Request:
    file: str | None = None
    arguments: list[str] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)
    check_only: bool = False
    wants_help: bool = False


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        status = dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return status
    except BendletError as error:
        failure = error
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_CLOSED_PIPE
    except Exception as error:
        failure = ToolFailure(f"internal error, please report it: {type(error).__name__}: {error}")
    print(failure.render(), file=sys.stderr)
    return failure.status


def parse_request(words: list[str]) -> Request:
    request = Request()
    remaining = iter(words)
    for word in remaining:
        if word in ("--help", "-h"):
            return Request(wants_help=True)
        if word == "--check-only":
            request.check_only = True
        elif word == "-o":
            output = next(remaining, "")
            if not output:
                raise Misuse("-o needs an output file")
            request.outputs.append(Path(output))
        elif word == "--":
            request.arguments += remaining
        elif word in UNSUPPORTED_OPTIONS:
            raise Unsupported(None, f"{UNSUPPORTED_OPTIONS[word]} ({word})")
        elif word.startswith("-"):
            raise Misuse(f"unknown option {word}")
        elif request.file is None:
            request.file = word
        else:
            request.arguments.append(word)
    if request.check_only and request.outputs:
        raise Misuse("--check-only takes no other option")
    if request.arguments and (request.check_only or request.outputs):
        raise Misuse("arguments go to a run: bend <file.bend> [args]")
    return request


def dispatch(words: list[str]) -> int:
    if words == ["version"]:
        print(f"bendlet {VERSION}")
        return 0
    request = parse_request(words)
    if request.file is None:
        print(HELP)
        return 0 if request.wants_help else 1
    from bendlet import compiler  # imported late, so that `version` and `--help` answer at once

    path = Path(request.file)
    checker = compiler.with_deep_stack(lambda: compiler.check_file(path))
    if proofs := os.environ.get("BENDLET_PROOFS"):
        if os.path.realpath(proofs) in checker.program.files:
            raise Misuse(f"BENDLET_PROOFS names {proofs}, which the program reads")
        write(compiler.with_deep_stack(lambda: compiler.proof_list(path, checker)), Path(proofs))
    if request.check_only or not (request.outputs or compiler.has_main(checker)):
        print(compiler.verdict(checker))
        return 0
    for output in request.outputs:
        require_writable(output, checker.program.files)
    if not request.outputs:
        if program := compiler.with_deep_stack(lambda: compiler.compile_to_run(checker)):
            return run(program, request.file, request.arguments)
        print(compiler.with_deep_stack(lambda: compiler.normal_form(checker)))
        return 0
    c_source = compiler.with_deep_stack(lambda: compiler.compile_to_c(checker))
    for output in request.outputs:
        if output.suffix == ".cu":
            write(compiler.with_deep_stack(lambda: compiler.compile_to_cuda(checker)), output)
        elif output.suffix == ".c":
            write(c_source, output)
        else:
            toolchain.build(c_source, output)
    return 0


def require_writable(output: Path, sources: set[str]) -> None:
    if output.suffix in UNSUPPORTED_OUTPUTS:
        raise Unsupported(None, UNSUPPORTED_OUTPUTS[output.suffix])
    if os.path.realpath(output) in sources or output.is_dir():
        raise Misuse(f"-o {output} is a file the program reads, or a directory")
    if not output.parent.is_dir():
        raise Misuse(f"-o {output} is in a directory that does not exist")


def write(text: str, output: Path) -> None:
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise ToolFailure(f"cannot write {output}: {error.strerror}") from None


def run(c_source: str, name: str, arguments: list[str]) -> int:
    import tempfile  # slow to import, and a build does without it

    with tempfile.TemporaryDirectory(prefix="bendlet-") as directory:
        binary = Path(directory) / "main"
        toolchain.build(c_source, binary)
        process = subprocess.Popen([name, "--RTS", *arguments], executable=binary)
    # The directory is gone already, so nothing is left behind however the program ends.
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    status = process.wait()
    return status if status >= 0 else 128 - status
