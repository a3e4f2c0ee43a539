"""The lanes `gpu` and `gpu-on-cpu`, with real compilers and a real OpenCL driver."""

import json
import os
import re
from pathlib import Path

import pytest
from book_kit import POW2, POW2_ON_DEVICE, c_program, rows

OPENCL = """\
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

int main(void) {
  const char *source = "kernel void answer(global int *out) { *out = 42; }";
  cl_platform_id platforms[8];
  cl_device_id device = NULL;
  cl_uint count = 0;
  clGetPlatformIDs(8, platforms, &count);
  while (count-- && clGetDeviceIDs(platforms[count], CL_DEVICE_TYPE_GPU, 1, &device, NULL)) {}
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "answer", NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(int), NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  size_t one = 1;
  int answer = 0;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof answer, &answer, 0, NULL, NULL);
  printf("%d\\n", answer);
}
"""
TWO_BANGS = """\
import Base

def size(n: Nat) -> Nat:
  List.length(&2, Nat, List.range(n))

def digits(x: F32) -> Nat:
  String.length(F32.show(x))

def either(first: Bool) -> Nat:
  match first:
    case True{}: size!(3n)
    case False{}: digits!(0.5)
"""


@pytest.mark.needs("opencl", "no-gpu")
def test_a_bang_runs_on_the_cpu_device_and_is_labelled_as_one(book):
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.write("code/floor.bend", POW2_ON_DEVICE.replace("10n", "0n"))
    book.manifest('[p]\nsource = "p.bend"\nfloor = "floor.bend"\nruns = 2')
    book.chapter('{{ timings("p", "floor.bend", net=true) }}\n\nIt {{ availability("p", "gpu") }}.')
    page = book.published()
    results = {
        (row["example"], row["lane"]): row for row in json.loads(book.read("site/bendbook.json"))["results"]
    }
    device, gpu = results["p", "gpu-on-cpu"], results["p", "gpu"]
    assert (device["status"], device["checksum"]) == ("measured", "1024") and device["launches"] >= 1
    assert gpu["status"] == "unavailable" and "seconds" not in gpu
    table = rows(page.one("table"))
    assert [heading.removesuffix(" range") for heading in table[0][1:4]] == [
        "Wall time",
        "Entry cost",
        "Work",
    ]
    assert table[4][0] == "gpu-on-cpu OpenCL on the CPU"
    assert table[5] == ["gpu", "unavailable: neither CUDA nor OpenCL finds a GPU on this machine"]
    assert [row[3] for row in table[7:10]] == ["below resolution"] * 3
    assert "It did not run here: neither CUDA nor OpenCL finds a GPU" in page.words


@pytest.mark.needs("opencl", "no-gpu")
def test_a_required_lane_must_be_there(book):
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest('[p]\nsource = "p.bend"\nexpect = 1024')
    book.chapter('It {{ availability("p", "gpu") }}.')
    book.configure(require=["gpu-on-cpu"])
    book.run("check").ok()
    book.configure(require=["gpu"])
    book.build().fails("chapters/index.md:3: `require` lists gpu, but `p` cannot use it")


@pytest.mark.needs("opencl")
def test_a_bang_that_is_never_reached_fails_its_lane(book):
    guarded = (
        "def run(go: Bool) -> U32:\n  match go:\n    case True{}: pow2!(3n)\n    case False{}: 8\n\ndef main"
    )
    book.write("code/p.bend", POW2.replace("pow2(10n)", "run(False{})").replace("def main", guarded))
    book.manifest('[p]\nsource = "p.bend"\nexpect = 8\nlanes = ["gpu-on-cpu"]')
    book.run("check").fails("`p` on gpu-on-cpu launched no kernel")


@pytest.mark.needs("opencl")
@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("size!(3n)", "verified", ""),
        ("digits!(0.5)", "unavailable", "digits!(..) needs the host's run time, for F32.show"),
        ("either(False{})", "unavailable", "digits!(..) needs the host's run time, for F32.show"),
        ("size!(digits!(0.5))", "verified", "(digits!(..) ran on the CPU's threads)"),
    ],
)
def test_a_bang_that_stays_on_the_threads_is_named(book, body, status, said):
    book.write("code/p.bend", f"{TWO_BANGS}\ndef main() -> Nat:\n  {body}\n#|3n\n")
    book.manifest('[p]\nsource = "p.bend"\nlanes = ["cpu", "gpu-on-cpu"]')
    book.run("check").ok()
    row = book.results()["p", "gpu-on-cpu"]
    assert row["status"] == status and row.get("reason", row.get("device")).endswith(said)
    assert "stderr" not in row


def test_without_a_driver_the_device_lanes_are_unavailable(book, tmp_path):
    book.write("code/p.bend", POW2_ON_DEVICE + "#|1024\n")
    book.write("code/k.c", OPENCL)
    book.chapter('{{ quote("k.c") }}\n\n{{ time("p.bend", "gpu-on-cpu") }}')
    (tmp_path / "vendors").mkdir()
    env = os.environ | {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    assert "1 figure not measured here" in book.spawn("mkdocs", "build", env=env).ok().said
    assert "not verified here" in book.page().one(".bb-badge").text
    assert book.page().one(".bb-figure").text == "not measured here"
    said = book.spawn("bendbook", "doctor", env=env).ok().said
    assert "✗ gpu-on-cpu" in said and "pocl" in said and "✓ bend" in said


@pytest.mark.needs("opencl", "opencl-headers")
def test_c_with_opencl_gets_the_device_of_its_lane_and_must_launch(book):
    book.write("code/k.c", OPENCL)
    book.manifest('[k]\nsource = "k.c"\nexpect = 42\nlanes = ["gpu-on-cpu"]')
    row = book.results()["k", "gpu-on-cpu"]
    assert (row["status"], row["checksum"], row["launches"]) == ("verified", "42", 1)
    book.write("code/k.c", re.sub(r"  clEnqueue.*\n", "", OPENCL).replace("answer = 0", "answer = 42"))
    book.run("check").fails("launched no kernel")


def test_more_threads_than_cores_is_unavailable_until_it_is_required(book):
    book.write("code/p.bend", POW2 + "#|1024\n")
    book.manifest('[p]\nsource = "p.bend"\nthreads = [1, 4096]')
    assert "it needs 4096 cores" in book.results()["p", "cpu:4096"]["reason"]
    book.run("check").ok()
    book.configure(require=["cpu:4096"])
    book.run("check").fails("`require` lists cpu:4096")


def test_requiring_a_lane_that_no_example_has_fails(book):
    book.write("code/a.c", c_program(""))
    book.manifest('[a]\nsource = "a.c"\nexpect = ""')
    book.configure(require=["gpu"])
    book.run("check").fails("mkdocs.yml:", "no example has that lane")


def test_a_bend_programs_arguments_are_not_taken_for_runtime_options(book):
    body = "do IO<Unit>:\n    all : List<String> <- IO.args()\n"
    body += "    IO.print(List.show(~&1, ~String, ~(s => s), all))"
    book.write("code/p.bend", f"import Base\n\ndef main() -> IO(Unit):\n  {body}\n")
    book.manifest('[p]\nsource = "p.bend"\nargs = ["+RTS", "a b"]\nexpect = "[./program, +RTS, a b]"')
    book.run("check").ok()


def fake_a_fault(monkeypatch, fault):
    monkeypatch.setenv(
        "CC", f"cc -D{fault} -include '{Path(__file__).with_name('fakes')}/fake_opencl_faults.h'"
    )


@pytest.mark.needs("opencl")
@pytest.mark.parametrize("launch", [1, 11, 16])
def test_a_lost_launch_is_an_error_and_no_wrong_value(book, monkeypatch, launch):
    fake_a_fault(monkeypatch, f"DROP_LAUNCH={launch}")
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest('[p]\nsource = "p.bend"\nlanes = ["gpu-on-cpu"]')
    book.run("accept").fails("a launch was lost; 0 of its")


@pytest.mark.needs("opencl")
def test_a_device_without_exact_f32_makes_its_lane_unavailable(book, monkeypatch):
    fake_a_fault(monkeypatch, "INEXACT_F32")
    book.write("code/p.bend", "import Base\n\ndef main() -> F32:\n  F32.div!(1.0, 4.0)\n")
    book.manifest('[p]\nsource = "p.bend"\nlanes = ["cpu", "gpu-on-cpu"]\nexpect = "0.25"')
    book.run("check").ok()
    device = book.results()["p", "gpu-on-cpu"]
    assert device["status"] == "unavailable" and device["reason"].endswith("cannot round F32 as Bend does")


@pytest.mark.needs("opencl")
def test_rts_reaches_the_runtime_and_cannot_change_the_lane(book):
    book.write("code/p.bend", POW2_ON_DEVICE)
    table = '[p]\nsource = "p.bend"\nlanes = ["gpu-on-cpu"]\nexpect = 1024\n'
    book.manifest(table + 'rts = ["--gpu-stack", 4096]')
    book.run("check").ok()
    book.manifest(table + 'rts = ["--gpu-stak", 4096]')
    book.run("check").fails("--gpu-stak")
    book.manifest(table + 'rts = ["--gpu", "off"]')
    book.run("check").fails("code/examples.toml:5:", "`--gpu` is for bendbook to give")


def test_the_variables_that_choose_a_device_reach_programs(book, monkeypatch):
    names = ["CUDA_DEVICE_ORDER", "RUSTICL_ENABLE", "ROCR_VISIBLE_DEVICES"]
    for name in names:
        monkeypatch.setenv(name, name[0])
    book.write(
        "code/a.c", c_program("".join(f'fputs(getenv("{name}"), stdout);' for name in names)) + "#|CRR"
    )
    book.chapter('{{ quote("a.c") }}')
    book.run("check").ok()


@pytest.mark.needs("opencl", "opencl-headers")
@pytest.mark.parametrize(
    "queue",
    ["clCreateCommandQueue(context, device, 0,", "clCreateCommandQueueWithProperties(context, device, NULL,"],
)
def test_device_is_the_time_in_kernels(book, queue):
    book.write(
        "code/k.c", OPENCL.replace("120", "200").replace("clCreateCommandQueue(context, device, 0,", queue)
    )
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest(
        '[k]\nsource = "k.c"\nexpect = 42\nruns = 2\n[p]\nsource = "p.bend"\nexpect = 1024\nruns = 2'
    )
    book.configure(skip_lanes=["gpu"])
    book.chapter("""
        {{ speedup("p", "gpu-on-cpu", over="cpu:1", metric="device", over_metric="wall") }}

        {{ timings("p", "k", metric="device") }}

        {{ timings("p") }}

        {{ chart("p", metric="device") }}
    """)
    book.build("--strict").ok()
    on_device, usual = map(rows, book.page().select("table"))
    assert on_device[0][1] == "Device time range" and on_device[2][1] == "—" and "Device" not in str(usual[0])
    assert on_device[-1] == ["gpu", "unavailable: the option `skip_lanes` turns gpu off"]
    results = json.loads(book.read("site/bendbook.json"))["results"]
    for name in "pk":
        (row,) = (row for row in results if (row["example"], row["lane"]) == (name, "gpu-on-cpu"))
        assert all(
            0 < kernel < wall for kernel, wall in zip(row["metrics"]["device"], row["seconds"], strict=True)
        )
    book.chapter('{{ speedup("p", "gpu-on-cpu", metric="device") }}')
    book.run("check").fails("index.md:3: cpu:1 runs no kernel", 'over_metric="wall"')


@pytest.mark.needs("opencl")
def test_a_kernel_that_the_driver_cannot_build_makes_its_lane_unavailable_unless_required(book, monkeypatch):
    fake_a_fault(monkeypatch, "NO_BUILD")
    book.write("code/p.bend", POW2_ON_DEVICE)
    book.manifest('[p]\nsource = "p.bend"\nexpect = 1024\nlanes = ["cpu", "gpu-on-cpu"]')
    book.run("check").ok()
    assert re.match(
        r"the driver could not build the kernel .*error.*expected",
        book.results()["p", "gpu-on-cpu"]["reason"],
    )
    book.configure(require=["gpu-on-cpu"])
    book.run("check").fails("`require` lists gpu-on-cpu", "could not build the kernel")


def test_a_lane_can_be_turned_off(book):
    book.write("code/p.bend", POW2 + "#|1024\n")
    book.chapter('{{ quote("p.bend") }}')
    book.configure(skip_lanes=["cpu:1"])
    assert [row["status"] for row in book.results().values()] == ["unavailable", "verified"]
    book.configure(skip_lanes=["gpus"])
    book.run("check").fails("mkdocs.yml:", "did you mean `gpu`")
