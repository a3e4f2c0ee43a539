"""A fake of NVIDIA's driver that runs bendlet's kernels on the CPU. NVRTC and its headers are real."""

import os
import subprocess
import sysconfig
from pathlib import Path

HERE = Path(__file__).parent


def nvidia_headers():
    """The folder of cuda.h and nvrtc.h, from NVIDIA's Python packages."""
    folders = Path(sysconfig.get_path("platlib"), "nvidia").glob("*/include")
    return next((f for f in folders if (f / "cuda.h").exists() and (f / "nvrtc.h").exists()), None)


def install(folder, *faults, nvrtc=True):
    """Build it in a folder, and give the variables that make programs find it. driver.c lists the faults."""
    folder.mkdir(exist_ok=True)
    macros = [f'-DFOLDER="{folder}"', f'-DDEVICE_HEADER="{HERE}/device.h"', *(f"-D{each}" for each in faults)]
    library = ["-shared", "-fPIC", "-o", folder / "libcuda.so.1", "-ldl", "-pthread"]
    subprocess.run(
        ["cc", "-Wall", "-Werror", f"-I{nvidia_headers()}", *macros, HERE / "driver.c", *library], check=True
    )
    folders = [folder, nvidia_headers().with_name("lib")] if nvrtc else [folder]
    return {"LD_LIBRARY_PATH": os.pathsep.join(map(str, folders)), "XDG_CACHE_HOME": str(folder / "cache")}
