"""Examples that continue each other, and the text that is built of them and of their wrapper."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.examples import FRAGMENT, Table
from bendbook.model.problems import BookError, Place
from bendbook.scan.code_dir import CodeDir
from bendbook.scan.inputs import locate
from bendbook.scan.manifest import SURROUNDINGS, Manifest
from bendbook.scan.programs import split_expectation
from bendbook.text.plain import split_lines
from bendbook.text.words import suggest
from bendbook.toolchains.registry import Toolchains
from bendbook.toolchains.transcripts import Transcript

# An example with one of these runs by itself, though its program holds those before it.
_ALONE = ("outputs", "metrics", "fails", "skip", "run", "tests")
_NOT_CONTINUED = ("fails", "skip", "exit", "sweep", "replace", "tests")
_FREE_FORM = (".c", ".cc", ".cpp", ".cxx", ".cu", ".rs", ".sh")
_STRING_OR_LINE_END = re.compile(
    r"""("{3}|'{3}).*?\1|#[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|\n""", re.S
)


class Assembly(Struct, frozen=True):
    """A program's text, and where each of its lines was written."""

    source: str
    text: str
    origins: tuple[Place, ...]
    starts: list[int]  # the first line of each example in it


class Chains:
    def __init__(
        self, manifest: Manifest, code: CodeDir, toolchains: Toolchains, apart: Collection[str]
    ) -> None:
        """Tables get what they inherit, or break. The examples in `apart` need a run of their own."""
        self._tables, self._code, self._toolchains = manifest.tables, code, toolchains
        self._last: dict[str, str] = {}
        self._runs: dict[str, list[str]] = {}
        self.continued = {table.continues for table in self._tables.values()}
        self.order = self._in_order(manifest)
        for name in reversed(self.order):
            table, last = self._tables[name], self._last.setdefault(name, name)
            pair = (table.continues or "", name)
            if all(each in manifest.inline and each not in apart for each in pair) and self._can_share(*pair):
                self._last.setdefault(pair[0], last)

    def run_of(self, name: str) -> list[str]:
        """The examples whose texts make up the program that it runs in, in order."""
        if (last := self._last.get(name, name)) not in self._runs:
            names = self._runs[last] = [last]
            while names[-1] in self._tables and (earlier := self._tables[names[-1]].continues):
                names.append(earlier)
            names.reverse()
        return self._runs[last]

    def shares_run(self, name: str | None, other: str) -> bool:
        return name is not None and self._last.get(name) == self._last.get(other)

    def is_divided(self, name: str) -> bool:
        """Whether a line can stand before its text, to mark where its output begins."""
        table = self._tables[name]
        with suppress(BookError):
            toolchain, _ = self._toolchains.of_table(table, self._code.locate(table.source))
            first = next((line for line in self._code.text(table.source).split("\n") if line.strip()), "")
            goes_on = re.match(r"\s|(?:else|elif|except|finally|fi|done|esac)\b|[])}]", first)
            return isinstance(toolchain, Transcript) or bool(
                toolchain.divider and not table.wrap and not goes_on
            )
        return False

    def _can_share(self, earlier: str, later: str) -> bool:
        one, other = self._tables[earlier], self._tables[later]
        is_same = all(getattr(one, key) == getattr(other, key) for key in SURROUNDINGS)
        is_plain = not one.given(_ALONE) and not other.given(_ALONE)
        return (
            is_same
            and is_plain
            and self.is_divided(later)
            and (not one.continues or self.is_divided(earlier))
        )

    def _in_order(self, manifest: Manifest) -> list[str]:
        """Each after the one that it continues."""
        order: dict[str, None] = {}
        for title in list(self._tables):
            waiting: dict[str, None] = {}
            name: str | None = title
            while name in self._tables and name not in order and name not in waiting:
                waiting[name], name = None, self._tables[name].continues
            for name in reversed(waiting):
                try:
                    self._tables[name] = self._inherited(self._tables[name], order, manifest)
                    order[name] = None
                except BookError as error:
                    manifest.broken[name] = BookError(f"[{name}]: {error}", manifest.place(name, "continues"))
                    del self._tables[name]
        return list(order)

    def _inherited(self, table: Table, known: Collection[str], manifest: Manifest) -> Table:
        if (name := table.continues) is None:
            return table
        if name in manifest.broken:
            raise BookError(f"it continues `{name}`, which has a problem")
        if name not in self._tables:
            raise BookError(f"there is no table or fence `{name}` to continue{suggest(name, self._tables)}")
        if name not in known:
            raise BookError("`continues` goes in a circle")
        earlier = self._tables[name]
        for key in earlier.given(_NOT_CONTINUED):
            raise BookError(
                f"nothing can continue `{name}`, since that has `{key}`; continue the example before it"
            )
        for key in table.given(["sweep", "replace"]):
            raise BookError(f"an example that continues another can have no `{key}`")
        if (
            not table.toolchain
            and not earlier.toolchain
            and PurePath(table.source).suffix != PurePath(earlier.source).suffix
        ):
            raise BookError(f"`{name}` is in another language")
        keys = {
            key: getattr(earlier, key)
            for key in set(earlier.given(SURROUNDINGS)) - set(table.given(SURROUNDINGS))
        }
        inputs = tuple(dict.fromkeys(earlier.inputs + table.inputs))
        return replace(
            table,
            **keys
            | {"inputs": inputs, "env": earlier.env | table.env, "filters": earlier.filters | table.filters},
        )


def assemble(pieces: Sequence[tuple[str, str, str]], wrap: str | None, code: CodeDir) -> Assembly:
    """Each piece is a source, its text, and the divider that goes before it, if any."""
    source, lines, origins, starts = pieces[0][0], list[str](), list[Place](), []
    for name, text, divider in pieces:
        own = split_lines(text)
        if divider and lines:
            lines.append(divider)
            origins.append(origins[-1])
        starts.append(len(lines) + 1)
        lines += own
        origins += code.places(name, len(own))
    if wrap is None:
        return Assembly(source, "".join(f"{line}\n" for line in lines), tuple(origins), starts)
    is_file = FRAGMENT not in wrap
    source = locate(wrap, pieces[0][0], code) if is_file else source
    frame = code.text(source) if is_file else wrap + "\n"
    if frame.count(FRAGMENT) != 1:
        raise BookError(f"`{source}` must hold `{FRAGMENT}` once, not {frame.count(FRAGMENT)} times")
    before, after = split_expectation(frame)[0].split(FRAGMENT)
    row, lead = before.count("\n"), before.rpartition("\n")[2]
    places = code.places(source, frame.count("\n") + 1) if is_file else origins[:1] * (frame.count("\n") + 1)
    indent = "" if lead.strip() or source.endswith(_FREE_FORM) else lead
    text = before + _indented("\n".join(lines), indent) + after
    return Assembly(
        source, text, (*places[:row], *origins, *places[row + 1 :]), [row + start for start in starts]
    )


def _indented(text: str, indent: str) -> str:
    """Its later lines, but for those inside a string."""
    return _STRING_OR_LINE_END.sub(lambda match: match[0] + indent if match[0] == "\n" else match[0], text)
