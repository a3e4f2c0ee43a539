"""The programs that bendlet_generator.py makes, and their source text. Nothing here comes from bendlet."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    """A scalar, a declared datatype, or one of List, Maybe, Pair, Array and Function over `parts`."""

    name: str
    parts: tuple = ()

    @property
    def is_data(self):
        return self.name not in ("Pair", "Array", "Function")

    def __str__(self):
        shapes = {"List": "List<&2, {}>", "Maybe": "Maybe<&2, {}>", "Array": "Array<{}>"}
        shapes |= {"Pair": "({} & {})", "Function": "({} -> {})"}
        return shapes.get(self.name, self.name).format(*self.parts)


U32, NAT, F32, BOOL, STRING, CHAR = map(Type, ("U32", "Nat", "F32", "Bool", "String", "Char"))


@dataclass(frozen=True)
class Binder:
    name: str
    type: Type
    reusable: bool

    def __str__(self):
        return "+" * self.reusable + self.name


@dataclass(frozen=True)
class Variable:
    name: str

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Literal:
    """Also a pattern."""

    type: Type
    value: object

    def __str__(self):
        return {NAT: "{}n", STRING: '"{}"'}.get(self.type, "{}").format(self.value)


@dataclass(frozen=True)
class Construct:
    """Also a pattern."""

    name: str
    fields: tuple

    def __str__(self):
        sugar = {"Tuple": "({}, {})", "Con": "({} <> {})", "Nil": "[]", "Succ": "(1n+{})"}
        return (
            sugar[self.name].format(*self.fields)
            if self.name in sugar
            else f"{self.name}{{{listed(self.fields)}}}"
        )


@dataclass(frozen=True)
class Call:
    """A def or a function of Base. `statics` are the leading arguments that only the checker reads."""

    name: str
    arguments: tuple
    statics: tuple = ()
    bang: bool = False
    operator: str = ""

    def __str__(self):
        if self.operator:
            left, right = self.arguments
            return f"({left} {self.operator} {right} : {self.name.partition('.')[0]})"
        return f"{self.name}{'!' * self.bang}({listed(self.statics + self.arguments)})"


@dataclass(frozen=True)
class Apply:
    function: object
    type: Type
    argument: object

    def __str__(self):
        return f"{{{self.function} : {self.type}}}({self.argument})"


@dataclass(frozen=True)
class Lambda:
    binder: Binder
    body: object
    is_template: bool = False

    def __str__(self):
        return f"{'~' * self.is_template}({self.binder} => {self.body})"


@dataclass(frozen=True)
class Let:
    """Parallel when it has several binders."""

    binders: tuple
    values: tuple
    body: object

    def statement(self):
        pairs = zip(self.binders, self.values, strict=True)
        values = " ".join(
            str(value) if isinstance(value, Call) and not value.operator else f"{{{value} : {binder.type}}}"
            for binder, value in pairs
        )
        return f"{' '.join(map(str, self.binders))} = {values}"

    def __str__(self):
        return f"({self.statement()}; {self.body})"


@dataclass(frozen=True)
class Match:
    scrutinees: tuple
    rows: tuple


@dataclass(frozen=True)
class Def:
    name: str
    parameters: tuple
    result: Type
    body: object

    def __str__(self):
        parameters = ", ".join(f"{each}: {each.type}" for each in self.parameters)
        return "\n".join([f"def {self.name}({parameters}) -> {self.result}:", *body_lines(self.body, "  ")])


def body_lines(body, indent):
    if isinstance(body, Let):
        return [indent + body.statement(), *body_lines(body.body, indent)]
    if not isinstance(body, Match):
        return [f"{indent}{body}"]
    lines = [f"{indent}match {listed(body.scrutinees)}:"]
    for patterns, result in body.rows:
        lines += [f"{indent}  case {listed(patterns)}:", *body_lines(result, indent + "    ")]
    return lines


def listed(items):
    return ", ".join(map(str, items))


@dataclass
class Program:
    """`datatypes` gives the types of each constructor's fields. `main` is the last def."""

    datatypes: dict = field(default_factory=dict)
    defs: dict = field(default_factory=dict)

    def constructors(self, type_):
        match type_.name:
            case "Bool":
                return {"False": (), "True": ()}
            case "Nat":
                return {"Zero": (), "Succ": (NAT,)}
            case "Char":
                return {"Chr": (U32,)}
            case "String":
                return {"SNil": (), "SCon": (CHAR, STRING)}
            case "List":
                return {"Nil": (), "Con": (*type_.parts, type_)}
            case "Maybe":
                return {"None": (), "Some": type_.parts}
            case "Pair":
                return {"Tuple": type_.parts}
        return self.datatypes.get(type_, {})

    def __str__(self):
        parts = ["import Base"]
        for type_, constructors in self.datatypes.items():
            lines = [f"type {type_} is Data:"]
            for name, fields in constructors.items():
                lines.append(
                    f"  {name}{{{listed(f'f{place}: {each}' for place, each in enumerate(fields))}}}"
                )
            parts.append("\n".join(lines))
        return "\n\n".join([*parts, *map(str, self.defs.values())]) + "\n"
