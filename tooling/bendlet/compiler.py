"""The stages, end to end."""

import gc
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bendlet import limits
from bendlet.check import types
from bendlet.check.declarations import Checker
from bendlet.emit.printing import is_printable
from bendlet.emit.program import emit_kernel, emit_program
from bendlet.errors import Refused, Unsupported, counted
from bendlet.lower.ir import Module
from bendlet.lower.passes import lower_program
from bendlet.resolve.core import display
from bendlet.resolve.modules import load_program

Result = TypeVar("Result")


def check_file(path: Path) -> Checker:
    checker = Checker(load_program(path))
    checker.check_program()
    return checker


def verdict(checker: Checker) -> str:
    if relying := checker.relying_on_unsafe():
        verb = "relies" if len(relying) == 1 else "rely"
        raise Refused(
            f"SOME PROOFS FAIL\nError: {counted(len(relying), 'def')} {verb} on unsafe or foreign code:\n"
            f"defs that depend on @unsafe: {', '.join(map(display, relying))}"
        )
    return "ALL PROOFS CHECK\nUse --verdict for mathematical validity."


def has_main(checker: Checker) -> bool:
    return checker.program.definition("main") is not None


def lower_main(checker: Checker, to_run: bool = False) -> Module:
    """Upstream runs some programs that it will not build, by evaluating them in its checker."""
    if not to_run and not checker.program.base:
        raise Refused("Error: a build needs import Base")
    declared = checker.program.definition("main")
    if declared is None:
        raise Refused("Error: no main to run")
    type_ = checker.evaluator.signature(declared)
    if isinstance(type_, types.Data):
        module = lower_program(checker)
        if module.runs_io or is_printable(module.main.result):
            return module
    unprintable = "a function, a Type, an erased or dependent field"
    if to_run:
        raise Unsupported(declared.span, f"printing a main of type {types.show(type_)} ({unprintable})")
    raise Refused(f"Error: main's type {types.show(type_)} cannot be printed ({unprintable})")


def compile_to_c(checker: Checker, to_run: bool = False) -> str:
    return emit_program(lower_main(checker, to_run))


def compile_to_cuda(checker: Checker) -> str:
    return emit_kernel(lower_main(checker))


def with_deep_stack(work: Callable[[], Result]) -> Result:
    """Run some stages with room to recurse as deeply as the limits allow."""
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except RecursionError:
            errors.append(Unsupported(None, "a program nested too deeply for the compiler's stack"))
        except BaseException as error:
            errors.append(error)

    frames, collecting = sys.getrecursionlimit(), gc.isenabled()
    stack_bytes = threading.stack_size(limits.PYTHON_STACK_BYTES)
    sys.setrecursionlimit(limits.PYTHON_FRAMES)
    gc.disable()  # nearly all that the stages allocate lives to the end, so collecting only costs time
    try:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join()
    finally:
        threading.stack_size(stack_bytes)
    sys.setrecursionlimit(frames)
    if collecting:
        gc.enable()
    if errors:
        raise errors[0]
    return results[0]
