"""Reduces values to weak head normal form.

A def unfolds once it has all its arguments and its body has been checked. If one of its matches then sticks
on an unknown, the result is the call as it was.
"""

from bendlet import limits
from bendlet.check import values
from bendlet.check.arithmetic import NATIVE, computed
from bendlet.check.values import Call, Construct, Delayed, Frame, Literal, Value
from bendlet.errors import Unsupported
from bendlet.parse.syntax import Quantity
from bendlet.resolve import core
from bendlet.resolve.program import BASE_PRIVATE, Program

LARGEST_NAT = 2**48 - 1


class Evaluator:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.filled: set[str] = set()
        self.signatures: dict[str, Value] = {}
        self.base_equations: dict[str, core.Definition | None] = {}
        self.fuel = limits.EVALUATION_STEPS

    def refuel(self) -> None:
        self.fuel = limits.EVALUATION_STEPS

    def spend(self) -> None:
        self.fuel -= 1
        if self.fuel < 0:
            raise Unsupported(None, f"more than {limits.EVALUATION_STEPS} steps of evaluation in the checker")

    def is_filled(self, definition: core.Definition) -> bool:
        return definition.name in self.filled or definition.span.source.is_base

    def signature(self, declared: core.Definition | core.Datatype) -> Value:
        if declared.name not in self.signatures:
            if isinstance(declared, core.Definition):
                term = declared.type
            else:
                term = core.arrows(declared.parameters, declared.kind)
            self.signatures[declared.name] = Delayed(term, Frame({}))
        return self.signatures[declared.name]

    def reduce(self, value: Value) -> Value:
        first = None
        while True:
            value = values.opened(value)
            if isinstance(value, Call):
                self.spend()
                if value.reduced is None and value.stuck_at != len(self.filled):
                    value.reduced = self.step(value)
                if value.reduced is None:
                    value.stuck_at = len(self.filled)
                    return value
                first = first or value
                value = first.reduced = value.reduced  # so that the steps between can be freed
            elif isinstance(value, values.Rewrite) and self.reduce(value.evidence) is values.REFLEXIVITY:
                value = value.body
            elif isinstance(value, values.Meet):
                return self.meet(value)
            else:
                return value

    def meet(self, meet: values.Meet) -> Value:
        left, right = self.reduce(meet.left), self.reduce(meet.right)
        for one, other in ((left, right), (right, left)):
            if isinstance(one, values.Amount) and one.quantity != Quantity.ONCE:
                return other if one.quantity == Quantity.MANY else one
        both_once = isinstance(left, values.Amount) and isinstance(right, values.Amount)
        return left if both_once else values.Meet(left, right)

    def step(self, call: Call) -> Value | None:
        """What a call becomes, or None if it is stuck."""
        if isinstance(call.head, str):
            return self.unfold(call.head, call.arguments)
        head = self.reduce(call.head)
        if isinstance(head, Call):
            return Call(head.head, head.arguments + call.arguments)
        first, *rest = call.arguments
        if isinstance(head, values.Function):
            return values.applied(values.body_at(head, first), *rest)
        if isinstance(head, values.Matcher) and (chosen := self.choose(head.term, first)):
            body = head.arms.setdefault(chosen[0], Delayed(chosen[0], head.frame))
            return values.applied(body, *chosen[1], *rest)
        return None if head is call.head else Call(head, call.arguments)

    def unfold(self, name: str, arguments: tuple[Value, ...]) -> Value | None:
        declared = self.program.find(name)
        if isinstance(declared, core.Datatype):
            return None if declared.parameters or arguments else values.Family(name, ())
        if declared is None or len(arguments) < len(declared.parameters) or not self.is_filled(declared):
            return None
        if declared.span.source.is_base:
            if name in NATIVE and (result := computed(name, arguments, self.number)):
                return result
            if equations := self.equations(name):
                declared = equations
            elif not name.startswith(BASE_PRIVATE):
                return self.run_compiled_form(declared, arguments)
        return self.enter(declared.body, arguments) if declared.body else None

    def equations(self, name: str) -> core.Definition | None:
        if name not in self.base_equations:
            self.base_equations[name] = self.program.base.equations(name) if self.program.base else None
        return self.base_equations[name]

    def run_compiled_form(self, definition: core.Definition, arguments: tuple[Value, ...]) -> Value | None:
        """Without upstream's equations, all that is known of a def is what it gives on plain data."""
        type_ = definition.type
        for argument in arguments:
            if not isinstance(type_, core.Arrow) or (type_.binder.quantity and not self.is_data(argument)):
                return None
            type_ = type_.codomain
        result = definition.body and self.enter(definition.body, arguments)
        return result if result and self.is_data(result) else None

    def is_undecided(self, call: Call) -> bool:
        """Whether upstream might take this stuck call further."""
        declared = self.program.definition(call.head) if isinstance(call.head, str) else None
        if declared is None or not declared.span.source.is_base:
            return False
        if declared.name.startswith(BASE_PRIVATE):
            return True
        is_opaque = declared.body is None and declared.name not in NATIVE
        return len(call.arguments) >= len(declared.parameters) and not (
            is_opaque or self.equations(declared.name)
        )

    def enter(self, term: core.Term, arguments: tuple[Value, ...]) -> Value | None:
        """Take a def's arguments through its lambdas and matchers."""
        pending, frame = list(reversed(arguments)), Frame({})
        while pending and isinstance(term, core.Lambda | core.Matcher):
            if isinstance(term, core.Lambda):
                frame.values[term.binder], term = pending.pop(), term.body
            elif chosen := self.choose(term, pending.pop()):
                term = chosen[0]
                pending += reversed(chosen[1])
            else:
                return None
        return values.applied(values.delay(term, frame), *reversed(pending))

    def choose(self, matcher: core.Matcher, subject: Value) -> tuple[core.Term, tuple[Value, ...]] | None:
        """The body that a value selects, and the arguments that it gets."""
        test: str | int | None
        fields: tuple[Value, ...] = ()
        if matcher.is_on_numbers:
            test = self.number(subject)
        elif built := self.constructed(subject):
            test, fields = built.name, built.fields
        else:
            test = None
        if test is None:
            return None
        if arm := matcher.by_test.get(test):
            return arm.body, fields
        return (matcher.default, (subject,)) if matcher.default else None

    def constructed(self, value: Value) -> Construct | None:
        value = self.reduce(value)
        if isinstance(value, Literal):
            return values.unfolded(value)
        return value if isinstance(value, Construct) else None

    def number(self, value: Value) -> int | None:
        """A Nat, or the bits of a U32 or an F32, if all of it is known."""
        count = 0
        while isinstance(value := self.reduce(value), Construct) and (value.name, len(value.fields)) == (
            "Succ",
            1,
        ):
            self.spend()
            count, value = count + 1, value.fields[0]
        match value:
            case Literal(_, int(rest)):
                return count + rest
            case Construct("Zero", ()):
                return count
            case Construct("U32" | "F32", (word,)):
                return self.bits(word)
        return None

    def bits(self, word: Value) -> int | None:
        found = 0
        for place in range(32):
            match self.reduce(word):
                case Construct("WCon", (bit, word)) if isinstance(bit := self.reduce(bit), Construct):
                    found |= (bit.name == "True") << place
                case _:
                    return None
        return found

    def is_data(self, value: Value) -> bool:
        """Whether it is all constructors and literals, and could be held by a compiled program."""
        pending = [value]
        while pending:
            self.spend()
            value = self.reduce(pending.pop())
            if isinstance(value, Construct):
                pending += value.fields
            elif not isinstance(value, Literal) or (
                isinstance(value.value, int) and value.value > LARGEST_NAT
            ):
                return False
        return True

    def constructors(self, family: values.Family) -> dict[str, core.Constructor]:
        datatype, removed = self.program.datatype(family.name), set(family.removed)
        assert datatype
        return {each.name: each for each in datatype.constructors if each.name not in removed}

    def parameters_of(self, family: values.Family) -> Frame:
        """The frame in which its fields' types and its kind are read."""
        datatype = self.program.datatype(family.name)
        assert datatype
        return Frame(dict(zip((binder for binder, _ in datatype.parameters), family.arguments, strict=False)))

    def kind_of(self, type_: Value) -> Value:
        """As written: an alias has the kind that it declares, whatever it unfolds to."""
        while isinstance(type_, Delayed) and isinstance(type_.term, core.Variable):
            type_ = type_.frame.find(type_.term.binder)
        if isinstance(type_, Delayed) and isinstance(type_.term, core.Annotated):
            return Delayed(type_.term.type, type_.frame)
        type_ = values.opened(type_)
        match type_:
            case values.Family(name, arguments) | Call(str(name), arguments) if declared := self.program.find(
                name
            ):
                return self.after_arguments(self.signature(declared), arguments)
            case values.Unknown(_, Value() as kind):
                return kind
            case values.Equation():
                return values.DATA
            case Call(Value() as head, arguments):
                if isinstance(head := values.opened(head), values.Unknown | Call):
                    return self.after_arguments(self.kind_of(head), arguments)
                self.spend()
                if following := self.step(type_):
                    return self.kind_of(following)
        return values.TYPE

    def after_arguments(self, function_type: Value, arguments: tuple[Value, ...]) -> Value:
        for argument in arguments:
            arrow = self.reduce(function_type)
            if not isinstance(arrow, values.Arrow):
                return values.TYPE
            function_type = arrow.result(argument)
        return function_type
