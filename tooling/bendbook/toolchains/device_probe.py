"""A script that lists the OpenCL and CUDA devices as JSON. It runs apart, since drivers can crash."""

import ctypes
import json
import sys
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p, create_string_buffer

CL_DEVICE_TYPE, CL_DEVICE_NAME, CL_DRIVER_VERSION = 0x1000, 0x102B, 0x102D
CL_KINDS = {2: "cpu", 4: "gpu"}
CL_ALL_DEVICES = 0xFFFFFFFF
CUDA_CAPABILITY_MAJOR, CUDA_CAPABILITY_MINOR = 75, 76
MOST = 64


def opencl_devices() -> list[dict[str, str]]:
    name = (
        "/System/Library/Frameworks/OpenCL.framework/OpenCL" if sys.platform == "darwin" else "libOpenCL.so.1"
    )
    library = ctypes.CDLL(name)
    platforms, devices, found = (c_void_p * MOST)(), (c_void_p * MOST)(), c_uint()

    def info(device: int | None, field: int) -> bytes:
        answer = create_string_buffer(1024)
        library.clGetDeviceInfo(c_void_p(device), field, c_size_t(len(answer)), answer, None)
        return answer.raw

    def text(device: int | None, field: int) -> str:
        return info(device, field).split(b"\0")[0].decode(errors="replace").strip()

    listed = []
    for platform in (
        [] if library.clGetPlatformIDs(MOST, platforms, byref(found)) else platforms[: found.value]
    ):
        if library.clGetDeviceIDs(c_void_p(platform), c_uint64(CL_ALL_DEVICES), MOST, devices, byref(found)):
            continue
        for device in devices[: found.value]:
            bits = int.from_bytes(info(device, CL_DEVICE_TYPE)[:8], sys.byteorder)
            if kind := next((kind for bit, kind in CL_KINDS.items() if bits & bit), None):
                name, driver = text(device, CL_DEVICE_NAME), text(device, CL_DRIVER_VERSION)
                listed.append({"api": "opencl", "kind": kind, "name": name, "driver": driver})
    return listed


def cuda_devices() -> list[dict[str, str]]:
    library = ctypes.CDLL("libcuda.so.1")
    device, version, name = c_int(), c_int(), create_string_buffer(256)
    if library.cuInit(0) or library.cuDeviceGet(byref(device), 0):
        return []
    library.cuDeviceGetName(name, len(name), device)
    library.cuDriverGetVersion(byref(version))
    major, minor = c_int(), c_int()
    library.cuDeviceGetAttribute(byref(major), CUDA_CAPABILITY_MAJOR, device)
    library.cuDeviceGetAttribute(byref(minor), CUDA_CAPABILITY_MINOR, device)
    about = {"driver": str(version.value), "architecture": f"sm_{major.value}{minor.value}"}
    return [{"api": "cuda", "kind": "gpu", "name": name.value.decode(), **about}]


if __name__ == "__main__":
    try:
        print(json.dumps(opencl_devices() if sys.argv[1] == "opencl" else cuda_devices()))
    except OSError:  # no driver
        print("[]")
