"""Where a site has an example's download and a file's listing, relative to its root."""

import hashlib
import re

from bendbook.model.book import Book

_SAFE_NAME = re.compile(r"\w[\w.+=,-]*", re.ASCII)


def safe_name(name: str) -> str:
    if _SAFE_NAME.fullmatch(name):
        return name
    plain = re.sub(r"[^\w.=,]+", "-", name, flags=re.ASCII).strip("-.")
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}".lstrip("-")


def download_uri(example: str) -> str:
    return f"bendbook/download/{safe_name(example)}.zip"


def listing_uri(source: str) -> str:
    return f"bendbook/source/{source}.html"


def listing_of(source: str, book: Book) -> str:
    return listing_uri(source) if source in book.published.listings else ""
