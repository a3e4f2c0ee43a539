"""What the attributes of a Rust fence, such as `no_run`, say of its program, as keys of a table."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from bendbook.model.chapters import without_hidden_mark
from bendbook.model.examples import FRAGMENT
from bendbook.model.problems import BookError

_OUTCOMES = {"no_run", "compile_fail", "should_panic"}


def keys_for(attributes: Collection[str], *, in_package: bool = False) -> dict[str, Any]:
    """A panic may be that of an overflow, which only a build for debugging looks for."""
    if "ignore" in attributes:
        return {"skip": "its fence says `ignore`"}
    flags = [
        f"--edition={word[7:]}"
        for word in attributes
        if re.fullmatch(r"edition\d{4}", word) and not in_package
    ]
    keys: dict[str, Any] = {}
    if "compile_fail" in attributes:
        keys["fails"] = sorted(word for word in attributes if re.fullmatch(r"E\d{4}", word)) or "error"
    elif "no_run" in attributes:
        keys["run"] = False
    elif "should_panic" in attributes:
        keys |= {"exit": 101, "stderr": "panicked"}
        flags += ["--profile", "dev"] if in_package else ["-Cdebug-assertions=on"]
    return keys | ({"flags": flags} if flags else {})


def inline_keys(attributes: Collection[str], text: str, own: Collection[str]) -> dict[str, Any]:
    """As rustdoc does, it puts statements into a `main`. Outside one, any of them would fail to compile."""
    has_frame = re.search(r"\bfn\s+main\b", text) or not {"continues", "extends"}.isdisjoint(own)
    if has_frame or _OUTCOMES.isdisjoint(attributes):
        return keys_for(attributes)
    result = " -> Result<(), impl std::fmt::Debug>" if text.rstrip().endswith("(())") else ""
    return keys_for(attributes) | {"wrap": f"fn main(){result} {{\n{FRAGMENT}\n}}"}


def check_attributes(attributes: Collection[str]) -> None:
    """Other words are a theme's, or another tool's."""
    for word in sorted(set(attributes) - {*_OUTCOMES, "ignore"}):
        for meant in get_close_matches(word, [*_OUTCOMES, "ignore"], n=1, cutoff=0.85):
            raise BookError(f"a Rust fence has no attribute `{word}`; did you mean `{meant}`?")


def unhidden(line: str) -> str:
    """As the compiler gets a line that mdBook may hide."""
    shown = without_hidden_mark(line)
    return re.sub(r"# ?", "", line, count=1) if shown is None else shown
