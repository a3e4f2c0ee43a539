"""The passes of this stage, in order."""

from bendlet.check.declarations import Checker
from bendlet.lower import ir
from bendlet.lower.idioms import rewrite_idioms
from bendlet.lower.inlining import inline_builders
from bendlet.lower.ownership import add_ownership
from bendlet.lower.selects import make_selects
from bendlet.lower.sharing import mark_crossing, mark_shared
from bendlet.lower.specialise import specialise_program
from bendlet.lower.tailcalls import merge_tail_cycles
from bendlet.lower.unrolling import unroll_loops
from bendlet.lower.variants import lend_and_reuse

PASSES = (
    rewrite_idioms,
    make_selects,
    unroll_loops,
    merge_tail_cycles,
    add_ownership,  # gives the devices their program, and leaves the host's as it was
    mark_shared,
    mark_crossing,
    inline_builders,
    lend_and_reuse,
)


def lower_program(checker: Checker) -> ir.Module:
    module = specialise_program(checker)
    for run in PASSES:
        run(module)
    return module
