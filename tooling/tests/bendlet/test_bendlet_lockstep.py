"""`--gpu simd` gives the bits that the threads give, and says how many of its lanes were useful."""

import os
import platform
import re

import pytest
from bendlet_generator import generate_forking
from bendlet_harness import REPORT, SMALL_STACKS, build, build_text, emit, rts, run, sanitized, seeds, write

from bendlet.emit.primitives import ARITHMETIC
from bendlet.emit.runtime import DIRECTORY

SIMD = rts("--gpu", "simd")
SETS = ("avx512", "avx2", "sse2") if platform.machine() == "x86_64" else ("neon",)

TREE = """
def tree(+depth: Nat, +at: U32) -> U32:
  match depth:
    case 0n: leaf(at)
    case 1n+below:
      a b = tree(below, at) tree(below, (at + (1 << below) : U32))
      (a * 31 + b : U32)

def main() -> U32:
  tree!(8n, 0)
"""
SPIN = """
def spin(turns: Nat, +x: U32) -> U32:
  match turns:
    case 0n: x
    case 1n+rest: spin(rest, (x * x + 7 : U32))
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def lanes(outcome):
    """Their number, and the useful share."""
    found = re.search(
        r"lanes=(\d+) useful=(\S+)\n.* launches=[1-9]\d* kind=simd device=\S+\n\Z", outcome.stderr
    )
    assert found, outcome.stderr
    return int(found[1]), float(found[2])


def agrees(binary, *options, **how):
    scalar, lockstep = run(binary), run(binary, *SIMD, *REPORT, *rts(*options), **how)
    if "this processor has no" in lockstep.stderr:
        pytest.skip(lockstep.stderr)
    assert (lockstep.status, lockstep.stdout) == (scalar.status, scalar.stdout), lockstep.stderr
    assert lockstep.stderr.startswith(scalar.stderr)
    return lockstep


@pytest.mark.parametrize("seed", seeds(6, first=3000))
def test_generated_programs_agree(seed, tmp_path):
    binary = build(write(tmp_path, generate_forking(seed), base=False), tmp_path)
    is_here = (
        each
        for each in SETS[seed % len(SETS) :]
        if run(binary, *SIMD, *rts("--simd", each)).stderr.count("has no") == 0
    )
    assert lanes(agrees(binary, "--simd", next(is_here), "--threads", 1 + seed % 2))


WORDS = [
    0,
    1,
    2,
    31,
    32,
    255,
    2**23,
    0x3F000000,
    0x3FC00000,
    0x4F7FFFFF,
    0x4F800000,
    0x7F800000,
    2**31,
    0xBF800000,
    0xC0200000,
    2**32 - 1,
]
OPERANDS = {"U32": "word({})", "F32": "float({})", "Nat": "nat({})", "Bool": "U32.is_lt(word({}), 255)"}
RESULTS = {"U32": "{}", "F32": "seen({})", "Nat": "halves({})", "Bool": "Bool.to_u32({})"}


def signature(name):
    """From Base's own source."""
    text = "".join(path.read_text() for path in DIRECTORY.with_name("base").glob("*.bend"))
    parameters, result = re.search(rf"^def {re.escape(name)}\((.*)\) -> (\w+):", text, re.M).groups()
    return re.findall(r": (\w+)", parameters), result


def on_edge_values():
    """Every primitive on every pair of edge values, with each operand varying or uniform."""
    cases = "".join(f"    case {at}: {word}\n" for at, word in enumerate(WORDS))
    floats = [
        "0.0",
        "F32.neg(0.0)",
        "0.5",
        "1.5",
        "F32.neg(2.5)",
        "(1.0 / 0.0 : F32)",
        "(0.0 / 0.0 : F32)",
        "4294967040.0",
    ]
    floats += [
        "4294967296.0",
        "2147483648.0",
        "16777217.0",
        "(0.000000000000000000000000000001 / 10000000000.0 : F32)",
        "F32.neg(0.25)",
        "3.0",
        "100.75",
    ]
    text = f"def word(at: U32) -> U32:\n  match at:\n{cases}    case _: 7\n"
    text += (
        "def float(at: U32) -> F32:\n  match at:\n"
        + "".join(f"    case {at}: {x}\n" for at, x in enumerate(floats))
        + "    case _: 7.0\n"
    )
    text += (
        "def nat(+at: U32) -> Nat:\n  Nat.mul(U32.to_nat(word(at)), U32.to_nat((1 + at / 12 * 999 : U32)))\n"
    )
    text += "def small(at: U32) -> Nat:\n  U32.to_nat((word(at) % 60000 : U32))\n"
    text += "def halves(+n: Nat) -> U32:\n"
    text += "  (U32.from_nat(n) + 3 * U32.from_nat(Nat.div(n, U32.to_nat(65536))) : U32)\n"
    text += "def seen(+x: F32) -> U32:\n  Bool.pick(U32, F32.is_eq(x, x), F32.bits(x), 1)\n"
    lines = []
    for name in (name for name in ARITHMETIC if name[0] != "_" and name != "F32.bits"):
        parameters, result = signature(name)
        forms = [OPERANDS[each] if name != "Nat.mul" else "small({})" for each in parameters]
        for pair in (("x", "y"), ("x", "3"), ("x", "0"), ("13", "y"))[: 1 + 3 * (len(forms) > 1)]:
            call = f"{name}({', '.join(form.format(at) for form, at in zip(forms, pair * 2, strict=False))})"
            lines.append(
                f"  s{len(lines) + 1} = (s{len(lines)} * 31 + {RESULTS[result].format(call)} : U32)\n"
            )
    text += "def leaf(+at: U32) -> U32:\n  +x = (at % 16 : U32)\n  +y = (at / 16 : U32)\n  s0 = U32.inc(0)\n"
    return text + "".join(lines) + f"  s{len(lines)}\n" + TREE


@pytest.fixture(scope="module")
def edge_values(tmp_path_factory):
    return build_text(tmp_path_factory.mktemp("edge-values"), on_edge_values())


@pytest.mark.parametrize("instructions", SETS)
def test_every_primitive_gives_the_scalar_bits(instructions, edge_values):
    assert agrees(edge_values, "--simd", instructions).status == 0


@pytest.mark.needs("clang")
def test_clang_agrees(edge_values):
    assert agrees(edge_values, env=os.environ | {"CC": "clang"}).status == 0


def test_the_useful_share_is_the_divergence(tmp_path):
    def share(turns):
        return lanes(
            agrees(
                build_text(
                    tmp_path, f"{SPIN}def leaf(+at: U32) -> U32:\n  spin(U32.to_nat({turns}), at)\n{TREE}"
                )
            )
        )

    assert share("5000")[1] > 0.99
    width, useful = share("Bool.pick(U32, U32.is_lt(at, 128), 5000, 0)")
    assert width in (8, 16, 32) and 0.49 < useful < 0.51
    assert share("Bool.pick(U32, U32.is_eq(at, 9), 50000, 0)")[1] < 1.2 / width


def test_uneven_forks_and_calls_with_work_in_their_arguments_fill_the_lanes(tmp_path):
    text = """
        def next(+x: U32) -> U32:
          (x * x + 1 : U32)

        def fib(+n: Nat, +x: U32) -> U32:
          match n:
            case 2n++rest:
              a b = fib(1n+rest, next(x)) U32.inc(fib(rest, next(next(x))))
              (a .^. b * 3 : U32)
            case _: x

        def main() -> U32:
          fib!(24n, 1)
    """
    assert (
        lanes(
            agrees(build_text(tmp_path, text.replace("def fib", "@unsafe\n        def fib")), "--threads", 3)
        )[1]
        > 0.4
    )


@pytest.mark.parametrize(("limit", "status"), [(0, 0), (256, 0), (255, 1)])
@pytest.mark.parametrize("growth", ["Nat.add(big, big)", "Nat.mul(big, big)", "Nat.add(large(), large())"])
def test_only_a_lane_that_is_active_can_overflow(growth, limit, status, tmp_path):
    text = f"""
def large() -> Nat:
  Nat.mul(U32.to_nat(16777215), U32.to_nat(16777215))

def grown(grows: Bool, +big: Nat) -> Nat:
  match grows:
    case True{{}}: {growth}
    case False{{}}: big

def leaf(+at: U32) -> U32:
  U32.from_nat(grown(U32.is_eq(at, {limit or 999}), Nat.add(large(), U32.to_nat(at))))
"""
    assert agrees(build_text(tmp_path, text + TREE)).status == status


def test_records_variants_and_nats_go_in_and_come_out(tmp_path):
    text = """
        type Shape is Data:
          Dot{}
          Box{side: F32, count: Nat}
          Two{count: Nat, on: Bool, inner: Maybe<&2, U32>}

        def turn(shape: Shape) -> Shape:
          match shape:
            case Dot{}: Box{1.5, Nat.mul(U32.to_nat(4000000000), 9n)}
            case Box{side, count}: Two{count, True{}, Some{F32.to_u32(side)}}
            case Two{_, _, _}: Dot{}

        def main() -> Shape & Shape & Shape:
          +box = turn!(Dot{})
          (box, turn!(box), turn!(turn!(box)))
    """
    assert "36000000000n" in agrees(build_text(tmp_path, text)).stdout


def test_a_call_that_uses_the_heap_is_refused_or_stays_on_the_threads(tmp_path):
    alone = build_text(tmp_path, "def main() -> String:\n  U32.show!(7)\n")
    outcome = run(alone, *SIMD)
    assert (outcome.status, outcome.stdout) == (3, "")
    assert outcome.stderr == "bend: unsupported in lockstep: U32.show!(..) uses the heap, for String\n"
    both = build_text(tmp_path, SPIN + "def main() -> String:\n  U32.show!(spin!(3n, 1))\n")
    assert "on the threads: U32.show!(..) uses the heap" in agrees(both).stderr


def test_the_library_is_compiled_once_and_needs_no_place_for_a_cache(tmp_path):
    binary = build_text(tmp_path, "def leaf(at: U32) -> U32:\n  at\n" + TREE)
    no_compiler = os.environ | {"CC": "no-such-cc"}
    assert "its first run needs the C compiler no-such-cc" in run(binary, *SIMD, env=no_compiler).stderr
    agrees(binary)
    agrees(binary, env=no_compiler)
    (cached,) = (tmp_path / "cache/bendlet").iterdir()
    cached.write_bytes(b"damaged")
    agrees(binary)
    (scratch := tmp_path / "scratch").mkdir()
    agrees(binary, env={"PATH": os.environ["PATH"], "TMPDIR": str(scratch)})
    assert not list(scratch.iterdir())
    assert "expected avx512" in run(binary, *rts("--simd", "mmx")).stderr


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_is_clean_under_the_sanitizers(sanitizers, tmp_path):
    binary = sanitized(emit(write(tmp_path, generate_forking(1), base=False), tmp_path), sanitizers)
    compiler = {
        "CC": f"cc -fsanitize={sanitizers} -fno-sanitize-recover=all",
        "BENDRTS": " ".join(SMALL_STACKS[1:3]),
    }
    assert agrees(binary, "--threads", 3, env=os.environ | compiler).status == 0


@pytest.mark.needs("qemu-aarch64", "aarch64-linux-gnu-gcc")
@pytest.mark.parametrize(
    "program",
    [on_edge_values, lambda: generate_forking(3100).replace("import Base\n", "")],
    ids=["edges", "generated"],
)
def test_neon_under_an_emulator_gives_what_this_processor_gives(program, tmp_path, monkeypatch):
    source = write(tmp_path, program())
    here = run(build(source, tmp_path))
    monkeypatch.setenv("CC", "aarch64-linux-gnu-gcc")
    emulated = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", build(source, tmp_path)]
    there = run(*emulated, *SIMD, *REPORT, *SMALL_STACKS)
    assert (there.status, there.stdout) == (0, here.stdout) and "device=NEON" in there.stderr
