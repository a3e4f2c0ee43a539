"""A quick look at a path: something that changes whenever what is there does."""

import os
import stat
import zlib

UNKNOWN = "?"  # what was there cannot be known, or will not be there for the next run
FILE = "file "


def look(path: str) -> str:
    """A path that ends in a slash stands for the folder's listing. Of a file, it has the size and times."""
    try:
        if path.endswith("/"):
            with os.scandir(path) as entries:
                names = sorted(
                    (e.name, e.is_dir(), e.is_symlink()) for e in entries if e.name != "__pycache__"
                )
            return f"listing {len(names)} {zlib.crc32(ascii(names).encode()):x}"
        status, link = os.lstat(path), ""
        if stat.S_ISLNK(status.st_mode):
            link = f" -> {os.readlink(path)!a}"
            if not os.path.exists(path):
                return f"broken{link}"
            status = os.stat(path)
    except OSError as error:
        return f"error {error.errno}"
    if stat.S_ISREG(status.st_mode):
        times = f"{status.st_ctime_ns} {status.st_mtime_ns}"
        return f"{FILE}{times} {status.st_ino} {status.st_size} {status.st_mode:o}{link}"
    return f"folder{link}" if stat.S_ISDIR(status.st_mode) else UNKNOWN
