"""The stages, end to end."""

import gc
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bendlet import limits
from bendlet.check import values
from bendlet.check.declarations import Checker
from bendlet.check.proofs import proofs_in
from bendlet.check.show import Printer
from bendlet.emit.printing import is_printable
from bendlet.emit.program import emit_kernel, emit_program
from bendlet.errors import Refused, Unsupported, counted
from bendlet.lower.ir import Module
from bendlet.lower.passes import lower_program
from bendlet.lower.specialise import gives_action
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


def proof_list(path: Path, checker: Checker) -> str:
    return "".join(f"{name}\n" for name in proofs_in(path, checker))


def has_main(checker: Checker) -> bool:
    return checker.program.definition("main") is not None


def lower_main(checker: Checker) -> Module:
    if not has_main(checker):
        raise Refused("Error: no main to run")
    checker.evaluator.refuel()
    type_ = checker.evaluator.reduce(checker.definition("main").type)
    if isinstance(type_, values.Family):
        module = lower_program(checker)
        if module.runs_io or is_printable(module.main.result):
            return module
    shown = Printer(checker.evaluator, vouches=False).show(type_)
    raise Refused(
        f"Error: main's type {shown} cannot be printed (a function, a Type, an erased or dependent field)"
    )


def compile_to_c(checker: Checker) -> str:
    if not checker.program.base:
        raise Refused("Error: a build needs import Base")
    return emit_program(lower_main(checker))


def compile_to_run(checker: Checker) -> str | None:
    """None for a pure `main` that only the checker can work out."""
    try:
        return emit_program(lower_main(checker))
    except (Refused, Unsupported):
        if gives_action(checker):
            raise
        return None


def normal_form(checker: Checker) -> str:
    checker.evaluator.refuel()
    main = checker.program.definition("main")
    assert main and main.body
    try:
        return Printer(checker.evaluator).show(values.Delayed(main.body, values.Frame({})))
    except Unsupported as error:
        raise Unsupported(main.span, error.feature) from None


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
