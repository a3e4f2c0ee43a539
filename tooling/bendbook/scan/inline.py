"""The examples that chapters hold in fences."""

import re
from collections.abc import Iterable

from bendbook.directives.quote import Define
from bendbook.model.chapters import Pasted, Use
from bendbook.model.problems import BookError, Place, Problem
from bendbook.scan.code_dir import CodeDir
from bendbook.scan.manifest import Inline
from bendbook.scan.rust_fences import check_attributes, inline_keys, unhidden
from bendbook.text.sessions import PROMPTS
from bendbook.toolchains.registry import Toolchains

_NAME = re.compile(r"\w[\w.+-]{0,99}")


def read_inline(
    uses: Iterable[Use], code: CodeDir, toolchains: Toolchains
) -> tuple[dict[str, Inline], dict[Use, Problem]]:
    """Each becomes a table, and a file of `code`. A translation may repeat one, if it changes nothing."""
    found: dict[str, Inline] = {}
    refused = {}
    for use in uses:
        if not isinstance(define := use.directive, Define) or use.pasted is None:
            continue
        is_rust = use.pasted.language == "rust"
        name, text = (
            define.source,
            "".join(f"{unhidden(line) if is_rust else line}\n" for line in use.pasted.lines),
        )
        try:
            source = _file_name(define, use.pasted, toolchains)
            check_attributes(use.attributes)
            keys = inline_keys(use.attributes, text, define.keys) | define.keys | {"source": source}
            if name in found and (found[name].keys != keys or code.text(source) != text):
                raise BookError(
                    f"another example is named `{name}`, at {found[name].place}; rename one of them"
                )
            if name not in found and code.has(source):
                raise BookError(
                    f"this example would hide `{source}` of {code.shown(source)}; give it another name"
                )
        except BookError as error:
            refused[use] = error.at(use.place)
            continue
        if name not in found:
            found[name] = Inline(keys, use.place)
            code.add_fence(source, text, Place(use.place.file, use.pasted.first_line))
    return found, refused


def _file_name(define: Define, pasted: Pasted, toolchains: Toolchains) -> str:
    name = define.source
    if not _NAME.fullmatch(name):
        raise BookError(f"`{name}` cannot name a file; use letters, digits, `.`, `_` and `-`")
    if "source" in define.keys:
        raise BookError("example(): the fence is the source, so there is no `source` to give")
    if not any(map(str.strip, pasted.lines)):
        raise BookError("the fence of this example is empty")
    if toolchains.for_file(name) and not (
        pasted.language in PROMPTS and not name.endswith(pasted.language)
    ):  # for a fence that borrows another language's colours
        return name
    if define.keys.get("toolchain") in tuple(PROMPTS):
        return f"{name}.{define.keys['toolchain']}"
    if not pasted.language:
        raise BookError("the fence of an example must name its language, as in ```bend")
    if (suffix := toolchains.suffix_of(pasted.language)) is None:
        advice = "for commands and their output write `console`, or add one under the option `toolchains`"
        raise BookError(f"no toolchain knows the language `{pasted.language}`; {advice}")
    return name.removesuffix(suffix) + suffix
