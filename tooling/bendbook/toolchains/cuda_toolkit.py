"""Where NVIDIA's toolkit is. Its installers leave it off PATH, and off the loader's path."""

import os
import shutil
import sysconfig
from pathlib import Path


def toolkit_homes() -> list[Path]:
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"]
    return [Path(home) for home in homes if home]


def find_nvcc() -> str | None:
    folders = [*os.get_exec_path(), *(str(home / "bin") for home in toolkit_homes())]
    return shutil.which("nvcc", path=os.pathsep.join(folders))


def nvrtc_folders() -> list[str]:
    """Those of a toolkit, and of NVIDIA's packages in this Python's environment."""
    nvcc = find_nvcc()
    homes = toolkit_homes() + ([Path(nvcc).resolve().parent.parent] if nvcc else [])
    homes += sorted(Path(sysconfig.get_path("platlib"), "nvidia").glob("*"))
    folders = (home / name for home in homes for name in ("lib64", "lib"))
    return list(dict.fromkeys(str(folder) for folder in folders if any(folder.glob("libnvrtc.so.*"))))


def with_nvrtc(env: dict[str, str]) -> dict[str, str]:
    """The same variables, with NVRTC at the end of the loader's path."""
    before = env.get("LD_LIBRARY_PATH") or os.environ.get("LD_LIBRARY_PATH")
    folders = nvrtc_folders()
    return env | {"LD_LIBRARY_PATH": ":".join([before, *folders] if before else folders)} if folders else env
