"""`!` calls on a device, and what happens where they cannot run on one."""

import re
import sys

import pytest
from bendlet_harness import (
    PROGRAMS,
    REPORT,
    Outcome,
    build,
    build_text,
    compile_c,
    emit,
    expectation,
    launches,
    rts,
    run,
    write,
)

SIZED = """
def triangle(n: Nat) -> Nat:
  match n:
    case 0n: 0n
    case 1n++p: (triangle(p) + n : Nat)

def leaves(+depth: Nat, +n: Nat) -> Nat:
  match depth:
    case 0n: triangle(n)
    case 1n+below:
      a b = leaves(below, n) leaves(below, n)
      (a + b : Nat)

def task(name: String, +n: Nat) -> Nat:
  match name:
    case "deep": leaves!(3n, n)
    case "wide": leaves!(n, 1n)
    case "square": Nat.mul!(n, n)
    case "from-threads":
      a b c = leaves!(4n, n) leaves!(5n, n) leaves!(6n, n)
      (a + b + c : Nat)
    case _: n

def start(arguments: List<String>) -> IO(Unit):
  match arguments:
    case [_, name, size]: IO.print(Nat.show(task(name, Maybe.default(&2, Nat, Nat.read(size), 0n))))
    case _: IO.die(Unit, 2, "expected a task and a size")

def main() -> IO(Unit):
  IO.bind(List<String>, Unit, IO.args(), start)
"""
OVERFLOW = (
    "bend: device stack overflow: a recursion needs more than 1024 words (+RTS --gpu-stack sets this)\n"
)
NO_LAUNCH = "bend: gpu-report launches=0 kind=none device=none\n"


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    return build_text(tmp_path_factory.mktemp("sized"), SIZED)


def test_scalars_records_and_every_shape_of_recursion_work(device, tmp_path):
    source = PROGRAMS / "flat.bend"
    outcome = device.run(build(source, tmp_path), *REPORT)
    assert (outcome.status, outcome.stdout) == (0, expectation(source))
    assert launches(outcome) >= source.read_text().count("!(")


@pytest.mark.needs("opencl")
@pytest.mark.parametrize(("depth", "expected"), [(0, 1), (1, 3), (5, 11), (14, 29), (18, 29)])
def test_each_level_of_forks_is_one_launch_down_and_one_up_until_it_is_wide(sized, depth, expected):
    outcome = run(sized, "wide", depth, *rts("--gpu", "cpu-device"), *REPORT)
    assert (outcome.stdout, launches(outcome)) == (f"{2**depth}\n", expected)


def test_a_bang_that_is_not_reached_launches_nothing(device, sized):
    outcome = device.run(sized, "neither", 4, *REPORT)
    assert (outcome.stdout, launches(outcome)) == ("4\n", 0)


def test_several_threads_may_use_the_device(device, sized):
    outcome = device.run(sized, "from-threads", 10, *REPORT, *rts("--threads", 3))
    assert (outcome.stdout, launches(outcome)) == (f"{55 * (16 + 32 + 64)}\n", 9 + 11 + 13)


def test_overflowing_the_stack_is_an_error_and_never_a_wrong_value(device, sized):
    statuses = []
    for n in [*range(337, 344), 100_000]:  # a call keeps 3 words
        outcome = device.run(sized, "deep", n, *rts("--gpu-stack", 1024))
        assert outcome in (Outcome(0, f"{4 * n * (n + 1)}\n", ""), Outcome(1, "", OVERFLOW))
        statuses.append(outcome.status)
    assert statuses == sorted(statuses)
    assert (statuses[0], statuses[-2]) == (0, 1)


def test_a_stack_grows_as_it_must(device, sized):
    assert device.run(sized, "deep", 100_000) == Outcome(0, f"{4 * 100_000 * 100_001}\n", "")


def test_a_nat_overflow_on_the_device_is_fatal(device, sized):
    outcome = device.run(sized, "square", 2**24)
    assert outcome == Outcome(1, "", "bend: a Nat past the largest immediate 2^48-1\n")


@pytest.mark.parametrize("options", [[], ["--gpu", "off"], ["--gpu", "on", "--gpu", "off"]])
def test_the_threads_do_the_work_unless_a_device_is_asked_for(sized, options):
    assert run(sized, "wide", 4, *rts(*options, "--gpu-report")) == Outcome(0, "16\n", NO_LAUNCH)


@pytest.mark.needs("opencl", "no-gpu")
@pytest.mark.parametrize("value", ["on", "4GB", "opencl"])
def test_asking_for_a_gpu_does_not_take_a_cpu_device(sized, value):
    outcome = run(sized, "wide", 4, *rts("--gpu", value, "--gpu-report"))
    assert (outcome.status, outcome.stdout) == (1, "")
    assert re.fullmatch(
        rf"bend: --gpu \w+, but this binary found no GPU device \(.*none\)\n{NO_LAUNCH}", outcome.stderr
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs an OpenCL loader that reads OCL_ICD_VENDORS")
@pytest.mark.parametrize("value", ["opencl", "cpu-device"])
def test_without_a_driver_only_the_device_is_refused(sized, value, tmp_path):
    no_driver = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert run(sized, "wide", 4, env=no_driver) == Outcome(0, "16\n", "")
    outcome = run(sized, "wide", 4, *rts("--gpu", value), env=no_driver)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert re.fullmatch(
        rf"bend: --gpu {value}, but this binary found no .* \(.* installed\)\n", outcome.stderr
    )


def test_without_the_library_only_the_device_is_refused(tmp_path):
    c_file = emit(write(tmp_path, "def main() -> U32: U32.inc!(1)"), tmp_path)
    assert "CL/" not in c_file.read_text()
    c_file.write_text(re.sub(r"(?<=#define OPENCL_LIBRARY ).*", '"libAbsent.so.1"', c_file.read_text()))
    binary = compile_c(c_file, "-O0")
    assert run(binary) == Outcome(0, "2\n", "")
    message = "bend: --gpu opencl, but this binary found no GPU device (libAbsent.so.1 is not installed)\n"
    assert run(binary, *rts("--gpu", "opencl")) == Outcome(1, "", message)


def test_a_bang_that_needs_the_host_says_so_and_runs_on_the_threads(tmp_path):
    reason = "f!(..) needs the host's run time, for F32.show"
    text = "def f(x: F32) -> Nat: String.length(F32.show(x))\ndef main() -> Nat: f!(0.5)"
    c_file = emit(write(tmp_path, text), tmp_path)
    assert f'\n#define BANGS 1\n#define BEND_NO_DEVICE "{reason}"\n' in c_file.read_text()
    binary = compile_c(c_file, "-O0")
    assert run(binary) == Outcome(0, "3n\n", "")
    for value in ("on", "cpu-device"):
        assert run(binary, *rts("--gpu", value)) == Outcome(
            3, "", f"bend: unsupported on the device: {reason}\n"
        )


@pytest.mark.parametrize(("body", "bangs"), [("f(1)", 0), ("f!(1)", 1), ("f!(f!(1))", 2)])
def test_the_c_counts_the_bangs_that_main_can_reach(body, bangs, tmp_path):
    text = f"def f(x: U32) -> U32: x\ndef unused() -> U32: f!(0)\ndef main() -> U32: {body}"
    c_text = emit(write(tmp_path, text), tmp_path).read_text()
    assert re.findall(r"^#define BANGS (\d+)$", c_text, re.M) == [str(bangs)]
    assert "#define BEND_NO_DEVICE" not in c_text
    assert "BENDRTS" in c_text
