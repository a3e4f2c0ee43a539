"""The CUDA back end without a GPU: real NVRTC and nvcc, the real headers, and a fake driver.

Every test that takes the `device` fixture also has NVRTC compile its kernel for sm_90, and runs it.
"""

import ctypes
import os
import re
import shutil
import sys

import fake_cuda
import pytest
from bendlet_harness import CODE, PROGRAMS, Outcome, bendlet, build_text, emit, rts, run, write

from bendbook.toolchains.machine import toolkit_homes

pytestmark = pytest.mark.needs("nvrtc")

POW2 = (CODE / "pow2.bend").read_text().replace("import Base\n", "").replace("26n", "8n")
WITH_BANGS = [
    path for root in (CODE, PROGRAMS) for path in sorted(root.rglob("*.bend")) if "!(" in path.read_text()
]


@pytest.fixture(scope="module")
def pow2(tmp_path_factory):
    return build_text(tmp_path_factory.mktemp("pow2"), POW2)


def on_fake(binary, folder, *faults, **options):
    env = os.environ | fake_cuda.install(folder, *faults, **options)
    return run(binary, *rts("--gpu", "cuda"), env=env)


def kernel_of(source, directory):
    assert bendlet(source, "-o", directory / "kernel.cu") == Outcome(0, "", "")
    return directory / "kernel.cu"


def ptx_of(kernel):
    """From NVRTC, with the flags that the run time gives it. It has made a cubin too."""
    nvrtc = ctypes.CDLL(str(next(fake_cuda.nvidia_headers().with_name("lib").glob("libnvrtc.so.*"))))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    flags = (ctypes.c_char_p * 3)(b"--gpu-architecture=sm_90", b"--std=c++20", b"--fmad=false")

    def fetch(what):
        assert getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size)) == 0
        text = ctypes.create_string_buffer(size.value)
        assert getattr(nvrtc, f"nvrtcGet{what}")(program, text) == 0
        return text.value

    assert (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), kernel.read_bytes(), b"kernel.cu", 0, None, None) == 0
    )
    assert nvrtc.nvrtcCompileProgram(program, len(flags), flags) == 0, fetch("ProgramLog").decode()
    assert fetch("CUBIN").startswith(b"\x7fELF")
    return fetch("PTX").decode()


@pytest.mark.parametrize("source", WITH_BANGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_kernel_compiles_for_sm_90(source, tmp_path):
    ptx = ptx_of(kernel_of(source, tmp_path))
    assert ".target sm_90" in ptx and ".entry run_tasks(" in ptx


def assert_rounds_as_bend_does(ptx):
    assert "mul.rn.f32" in ptx or "mul.f32" in ptx
    assert "sqrt.rn.f32" in ptx and not re.search(r"\bfma\.|\.ftz\b|\.approx\b", ptx)


def test_nbody_has_no_fused_multiply_add(tmp_path):
    assert_rounds_as_bend_does(ptx_of(kernel_of(CODE / "nbody/main.bend", tmp_path)))


@pytest.mark.needs("nvcc")
def test_nvcc_compiles_the_kernel_as_it_stands_and_fuses_nothing(tmp_path):
    built = run("nvcc", "-ptx", kernel_of(CODE / "nbody/main.bend", tmp_path), "-o", tmp_path / "kernel.ptx")
    assert built == Outcome(0, "", "")
    assert_rounds_as_bend_does((tmp_path / "kernel.ptx").read_text())


def test_a_program_without_a_bang_has_no_kernel_to_write(tmp_path):
    outcome = bendlet(write(tmp_path, "def main() -> U32: 1"), "-o", tmp_path / "kernel.cu")
    assert outcome.status and "no ! call" in outcome.stderr and not (tmp_path / "kernel.cu").exists()


def against_the_headers(c_text, directory):
    """Compile the host's code with NVIDIA's own types, asserting each function's type and each number."""
    numbers = re.findall(r"^    ((?:CU|NVRTC)_\w+) = (\d+),$", c_text, re.M)
    assert len(numbers) >= 4
    checks = [
        "#define SAME(Result, name, ...) _Static_assert(_Generic(&name, Result (*)(__VA_ARGS__): 1), #name);",
        "CUDA_FUNCTIONS(SAME) NVRTC_FUNCTIONS(SAME)",
        *(f'_Static_assert({name} == {number}, "{name}");' for name, number in numbers),
        # A name that cuda.h redirects, such as cuMemAlloc, is an old function of other types to dlsym.
        *(
            f"#ifdef {name}\n#error {name} is redirected\n#endif"
            for name in re.findall(r"X\(CUresult, (\w+)", c_text)
        ),
    ]
    (directory / "checked.c").write_text("\n".join([c_text, *checks, ""]))
    headers = [f"-I{fake_cuda.nvidia_headers()}", "-include", "cuda.h", "-include", "nvrtc.h"]
    return run("cc", "-fsyntax-only", "-D_GNU_SOURCE=", *headers, directory / "checked.c")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("cuMemAlloc_v2", "cuMemAlloc"),
        ("cuDeviceGet, CUdevice *, int", "cuDeviceGet, CUdevice *, long"),
        ("PROCESSOR_COUNT = 16", "PROCESSOR_COUNT = 17"),
    ],
    ids=["as it is", "an old name", "a wrong type", "a wrong number"],
)
def test_the_calls_agree_with_cuda_h(old, new, tmp_path):
    c_text = emit(write(tmp_path, POW2), tmp_path).read_text()
    outcome = against_the_headers(c_text.replace(old, new), tmp_path)
    assert (outcome.status == 0) == (old == new), outcome.stderr


def test_the_report_names_the_driver(pow2, fake_gpu):
    outcome = run(pow2, *rts("--gpu", "on", "--gpu-report"), env=os.environ | fake_gpu.env)
    lines = ["driver: CUDA", r"seconds=0\.\d+", "launches=17 kind=gpu device=Fake GPU"]
    assert outcome.stdout == "256\n"
    assert re.fullmatch("".join(f"bend: gpu-report {line}\n" for line in lines), outcome.stderr)


def test_a_launch_has_as_many_work_items_as_the_card_holds_of_its_kernel(pow2, tmp_path):
    env = os.environ | fake_cuda.install(tmp_path, "RESIDENT_BLOCKS=1")
    outcome = run(pow2, *rts("--gpu", "cuda", "--gpu-trace"), env=env)
    assert outcome.stdout == "256\n" and max(map(int, re.findall(r"items=(\d+)", outcome.stderr))) == 2 * 64


def test_nvrtc_and_its_builtins_are_found_under_cuda_home(pow2, tmp_path):
    shutil.copytree(
        fake_cuda.nvidia_headers().with_name("lib"), tmp_path / "home/lib64", copy_function=os.symlink
    )
    env = os.environ | fake_cuda.install(tmp_path, nvrtc=False) | {"CUDA_HOME": str(tmp_path / "home")}
    outcome = run(pow2, *rts("--gpu", "cuda"), env=env | {"LD_DEBUG": "files"})
    assert (
        outcome.stdout == "256\n"
        and f"calling init: {tmp_path}/home/lib64/libnvrtc-builtins" in outcome.stderr
    )


def test_the_cubin_is_cached_for_each_card_and_a_torn_one_is_made_again(pow2, tmp_path):
    right = Outcome(0, "256\n", "")
    assert on_fake(pow2, tmp_path) == right
    (cubin,) = tmp_path.glob("cache/bendlet/*-sm_90-*.cubin")
    whole, written = cubin.read_bytes(), cubin.stat().st_mtime_ns
    assert on_fake(pow2, tmp_path, nvrtc=False) == right and cubin.stat().st_mtime_ns == written
    cubin.write_bytes(whole[:5000])
    assert on_fake(pow2, tmp_path) == right and cubin.read_bytes() == whole
    assert on_fake(pow2, tmp_path, "ARCHITECTURE=120") == right
    assert len(list(tmp_path.glob("cache/bendlet/*.cubin"))) == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("DROP_LAUNCH=1", "a launch was lost; 0 of its 1 work-items ran"),
        ("DROP_LAUNCH=9", "a launch was lost; 0 of its 256 work-items ran"),
        ("DROP_LAUNCH=12", "a launch was lost; 0 of its 32 work-items ran"),
        ("FAIL_LAUNCH=3", "the kernel failed with CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("NO_DEVICE", "found no GPU device (CUDA_ERROR_NO_DEVICE)"),
        ("ARCHITECTURE=70", "cannot compile for this card, sm_70"),
    ],
)
def test_a_fault_is_an_error_and_never_a_wrong_value(pow2, tmp_path, fault, message):
    outcome = on_fake(pow2, tmp_path, fault)
    assert (outcome.status, outcome.stdout) == (1, "") and message in outcome.stderr


@pytest.mark.skipif(
    sys.platform != "linux" or any(any(home.glob("lib*/libnvrtc.so.*")) for home in toolkit_homes()),
    reason="this machine's own toolkit would be found",
)
def test_nvrtc_may_be_missing_or_newer_than_the_driver(pow2, tmp_path):
    assert "libnvrtc, which is part of its toolkit, is not" in on_fake(pow2, tmp_path, nvrtc=False).stderr
    newer = "is newer than NVIDIA's driver, which is for CUDA 12.8"
    assert newer in on_fake(pow2, tmp_path, "DRIVER_VERSION=12080").stderr
