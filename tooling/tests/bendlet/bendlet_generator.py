"""Makes a well-typed, terminating Bend program from a seed, together with what it must print.

A *flat* program keeps off the heap. An *offloaded* one calls each def with `!`.
"""

import itertools
import random

from bendlet_evaluator import TooLarge, printed
from bendlet_model import (
    BOOL,
    CHAR,
    F32,
    NAT,
    STRING,
    U32,
    Apply,
    Binder,
    Call,
    Construct,
    Def,
    Lambda,
    Let,
    Literal,
    Match,
    Program,
    Type,
    Variable,
)

STEPS_A_CALL = 60_000
FLAT_SCALARS = 40  # bendlet puts a very wide record on the heap
LITERALS = {
    U32: [0, 1, 2, 3, 7, 31, 32, 65, 1000, 65536, 2654435761, 2**31, 2**32 - 1],
    NAT: [0, 1, 2, 3, 5, 31, 32],
    F32: [0.0, 0.1, 0.5, 1.0, 1.5, 3.25, 1000.001, 16777216.0],
    STRING: ["", "a", "ab", "é😀"],
}
ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
COMPARISONS = {"is_eq": "", "is_ne": "", "is_lt": "<", "is_le": "<=", "is_gt": ">", "is_ge": ">="}

# The name, the operator if there is one, the parameters and the result.
SCALAR_FUNCTIONS = [
    *((f"{t}.{name}", sign, (t, t), t) for t in (U32, NAT, F32) for name, sign in ARITHMETIC.items()),
    *((f"{t}.{name}", sign, (t, t), BOOL) for t in (U32, NAT, F32) for name, sign in COMPARISONS.items()),
    *((f"{t}.mod", "%", (t, t), t) for t in (U32, NAT)),
    ("U32.and", ".&.", (U32, U32), U32),
    ("U32.or", ".|.", (U32, U32), U32),
    ("U32.xor", ".^.", (U32, U32), U32),
    ("U32.shln", "<<", (U32, NAT), U32),
    ("U32.shrn", ">>", (U32, NAT), U32),
    ("U32.min", "", (U32, U32), U32),
    ("U32.pow", "", (U32, NAT), U32),
    ("U32.not", "", (U32,), U32),
    ("U32.log2", "", (U32,), NAT),
    ("U32.from_nat", "", (NAT,), U32),
    ("U32.to_nat", "", (U32,), NAT),
    ("U32.to_f32", "", (U32,), F32),
    ("F32.neg", "", (F32,), F32),
    ("F32.sqrt", "", (F32,), F32),
    ("F32.max", "", (F32, F32), F32),
    ("F32.to_u32", "", (F32,), U32),
    ("Bool.not", "", (BOOL,), BOOL),
    ("Bool.xor", "", (BOOL, BOOL), BOOL),
    ("Bool.to_u32", "", (BOOL,), U32),
]
TEXT_FUNCTIONS = [
    ("U32.show", "", (U32,), STRING),
    ("String.append", "", (STRING, STRING), STRING),
    ("String.length", "", (STRING,), NAT),
]


def generate(seed, flat, defs=10, offloaded=False):
    """The source of a program, and its output."""
    generator = Generator(seed, flat)
    for _ in range(4):
        generator.add_datatype()
    calls = [generator.add_def(offloaded) for _ in range(defs)]
    body, result = calls.pop()
    for call, type_ in reversed(calls):
        body, result = Construct("Tuple", (call, body)), Type("Pair", (type_, result))
    body, result = Construct("Tuple", (generator.mention_types(), body)), Type("Pair", (U32, result))
    generator.program.defs["main"] = Def("main", (), result, body)
    return str(generator.program), printed(generator.program, body, result, 2 * defs * STEPS_A_CALL) + "\n"


def generate_forking(seed, defs=2):
    """A flat program whose `!` calls run each def on many different arguments, as lockstep needs."""
    generator = Generator(seed, flat=True)
    for _ in range(4):
        generator.add_datatype()
    body, result = generator.mention_types(), U32
    for _ in range(defs):
        generator.add_def(bang=False)
        callee = next(each for each in reversed(generator.program.defs.values()) if each.name[0] == "f")
        body, result = Construct("Tuple", (generator.add_fork(callee), body)), Type("Pair", (U32, result))
    generator.program.defs |= {each.name: each for each in (*generator.forks, Def("main", (), result, body))}
    return str(generator.program)


def is_printable(type_):
    return type_.name != "Function" and all(map(is_printable, type_.parts))


class Generator:
    """A *scope* is a list of binders. Using one that is not reusable takes it off the list."""

    def __init__(self, seed, flat):
        self.random = random.Random(seed)
        self.flat = flat
        self.program = Program()
        self.numbers = itertools.count()
        self.data_types = [U32, U32, NAT, F32, BOOL] + [STRING] * (not flat)
        self.digests = {NAT: "U32.from_nat", F32: "F32.to_u32"}
        self.forks = []  # kept apart, so that no other def calls them
        self.current = None  # the def being written, without its body
        self.smaller = set()  # the binders that it may call itself on

    def chance(self, probability):
        return self.random.random() < probability

    def binder(self, type_, reusable=0.6):
        return Binder(f"v{next(self.numbers)}", type_, type_.is_data and self.chance(reusable))

    def data_type(self):
        return self.random.choice(self.data_types)

    def any_type(self):
        if self.chance(0.7):
            return self.data_type()
        name = "Pair" if self.flat else self.random.choice(["Pair", "Function", "Array"])
        type_ = Type(name, (self.data_type(),) if name == "Array" else (self.any_type(), self.any_type()))
        return self.data_type() if self.is_too_wide(type_) else type_

    def is_too_wide(self, *types):
        def scalars(type_):
            variants = {} if type_ == NAT else self.program.constructors(type_)
            return 1 + max((sum(map(scalars, fields)) for fields in variants.values()), default=0)

        return self.flat and sum(map(scalars, types)) > FLAT_SCALARS

    def add_datatype(self):
        """Its first constructor does not mention it, so that it has finite values."""
        type_, constructors = Type(f"T{next(self.numbers)}"), {}
        for place in range(self.random.choice([1, 2, 2, 3, 4])):
            choices = self.data_types + [type_] * 5 * (place > 0 and not self.flat)
            fields = self.random.choices(choices, k=self.random.randrange(4))
            constructors[f"K{next(self.numbers)}"] = () if self.is_too_wide(*fields) else tuple(fields)
        self.program.datatypes[type_] = constructors
        container = "Maybe" if self.flat or self.chance(0.3) else "List"
        self.data_types += [type_, type_]
        self.data_types.append(Type(container, (self.data_type(),)))

    def add_def(self, bang):
        """Adds a def that runs in few enough steps. Gives a call of it, with its type."""
        while True:
            name, result = f"f{next(self.numbers)}", U32 if self.chance(0.3) else self.any_type()
            parameters = [self.binder(self.any_type()) for _ in range(self.random.randint(1, 4))]
            if self.chance(0.6):
                parameters[0] = self.binder(NAT, reusable=1)
            self.current = Def(name, tuple(parameters), result, None)
            body = self.body(result, list(parameters), parameters)
            self.current, self.smaller = None, set()
            callee = self.program.defs[name] = Def(name, tuple(parameters), result, body)
            call = Call(name, self.arguments(callee, [], 3, most_fuel=9), bang=bang)
            while result.name == "Function":
                call, result = Apply(call, result, self.term(result.parts[0], [], 2)), result.parts[1]
            try:
                if is_printable(result) and printed(self.program, call, result, STEPS_A_CALL):
                    return call, result
            except (TooLarge, RecursionError):
                pass
            del self.program.defs[name]

    def mention_types(self):
        """A U32 made from a value of each datatype. Upstream's C lacks a type that only a lambda's type
        names.
        """
        binders = tuple(self.binder(each) for each in dict.fromkeys(self.data_types))
        term = self.digest(binders, Literal(U32, 0))
        for each in binders:
            term = Let((each,), (self.built(each.type, [], 0),), term)
        return term

    def add_fork(self, callee):
        """Gives a `!` call of a new def, whose leaves call `callee`."""
        name, depth, below = f"spread{next(self.numbers)}", self.binder(NAT, 1), self.binder(NAT, 1)
        seed, value = self.binder(U32, 1), self.binder(callee.result)
        arguments = tuple(self.drawn(each.type, Variable(seed.name)) for each in callee.parameters)
        leaf = Let((value,), (Call(callee.name, arguments),), self.digest([value], Variable(seed.name)))
        branches = [Call(name, (Variable(below.name), self.hashed(Variable(seed.name)))) for _ in range(3)]
        branches[2:] = self.random.choice(
            [[], [], branches[2:], [Call("U32.pow", (Variable(seed.name), Variable(below.name)))]]
        )
        results = tuple(self.binder(U32) for _ in branches)
        fork = Let(results, tuple(branches), self.digest(results, Literal(U32, 1)))
        rows = (((Construct("Zero", ()),), leaf), ((Construct("Succ", (below,)),), fork))
        self.forks.append(Def(name, (depth, seed), U32, Match((depth.name,), rows)))
        return Call(name, (Literal(NAT, self.random.choice([1, 4, 6, 7])), Literal(U32, 1)), bang=True)

    def hashed(self, seed):
        return Call(
            "U32.mul",
            (Call("U32.xor", (seed, Literal(U32, self.random.getrandbits(32)))), Literal(U32, 2654435761)),
        )

    def drawn(self, type_, seed):
        """A value that depends on the seed, or now and then one that all lanes share."""

        def high_bits(count):
            return Call("U32.shrn", (self.hashed(seed), Literal(NAT, 32 - count)))

        if type_ == NAT:
            return Call("U32.to_nat", (high_bits(2),)) if self.chance(0.7) else Literal(NAT, 3)
        if self.chance(0.2):
            return self.built(type_, [], 0)
        if type_ == U32:
            return high_bits(self.random.choice([2, 6, 32]))
        if type_ == F32:
            return Call("F32.sub", (Call("U32.to_f32", (high_bits(8),)), Literal(F32, 3.25)))
        first, *others = (
            Construct(name, tuple(self.drawn(each, seed) for each in fields))
            for name, fields in self.program.constructors(type_).items()
        )
        for other in others:
            first = Call(
                "Bool.pick", (Call("U32.is_eq", (high_bits(1), Literal(U32, 0))), first, other), (type_,)
            )
        return first

    def body(self, type_, scope, unmatched):
        """`unmatched` are the parameters that may still be matched, in order."""
        first = self.current.parameters[0]
        columns = [each for each in unmatched if self.chance(0.9 if each is first else 0.3)][:3]
        columns = [each for each in columns if each.type.name not in ("Function", "Array")]
        if not columns:
            return self.lets(type_, scope, self.random.randrange(3), 3, scope[-2:])
        rows, outer_smaller = [], self.smaller
        for is_last in [False] * self.random.randint(1, 3) + [True]:
            bound = [[] for _ in columns]
            patterns = [
                self.pattern(a.type, 2 * (not is_last), b) for a, b in zip(columns, bound, strict=True)
            ]
            if columns[0] is first and first.type == NAT and not rows:
                bound = [[self.binder(NAT, reusable=1)], *([self.binder(each.type)] for each in columns[1:])]
                patterns = [Construct("Succ", tuple(bound[0])), *(each for (each,) in bound[1:])]
            if columns[0] is first and isinstance(patterns[0], Construct):
                self.smaller = {each for each in bound[0] if each.type == first.type}
            inner = [each for each in scope if each.reusable or each not in columns]
            inner += itertools.chain(*bound)
            later = unmatched[unmatched.index(columns[-1]) + 1 :]
            rows.append((tuple(patterns), self.body(type_, inner, later)))
            self.smaller = outer_smaller
        return Match(tuple(each.name for each in columns), tuple(rows))

    def pattern(self, type_, depth, bound, reusable=0.6):
        constructors = self.program.constructors(type_)
        if depth and type_ in LITERALS and self.chance(0.4 if constructors else 0.7):
            return Literal(type_, self.random.choice(LITERALS[type_][:4]))
        if depth and constructors and self.chance(0.4 * depth):
            name, fields = self.random.choice(list(constructors.items()))
            chances = (
                [0.6, 0] if name == "Tuple" and depth < 2 else [0.6] * len(fields)
            )  # see check/nesting.py
            parts = (
                self.pattern(each, depth - 1, bound, chance)
                for each, chance in zip(fields, chances, strict=True)
            )
            return Construct(name, tuple(parts))
        bound.append(self.binder(type_, reusable))
        return bound[-1]

    def lets(self, type_, scope, count, size, bound=()):
        if not count:
            return self.depending_on([each for each in bound if each.reusable], type_, scope, size)
        callees = [*self.program.defs.values(), *[self.current] * 20 * bool(self.smaller)]
        binders, values = [], []
        for _ in range(self.random.choice([1, 1, 2, 2, 3])):
            bound_type = (
                self.random.choice(callees).result if callees and self.chance(0.7) else self.any_type()
            )
            binders.append(self.binder(bound_type, reusable=0.8))
            values.append(self.def_call(bound_type, scope, size) or self.term(bound_type, scope, size - 1))
        scope += binders
        body = self.lets(type_, scope, count - 1, size, (*bound, *binders))
        scope[:] = [each for each in scope if each not in binders]
        return Let(tuple(binders), tuple(values), body)

    def depending_on(self, binders, type_, scope, size):
        """Without this, most values would be dropped, and a wrong one would never show in the output."""
        result = self.term(type_, scope, size)
        if not binders:
            return result
        if type_ == U32:
            return self.digest(binders, result)
        test = Call("U32.is_lt", (self.digest(binders, Literal(U32, 1)), Literal(U32, 2**31)))
        return Call("Bool.pick", (test, result, self.term(type_, scope, size - 1)), (type_,))

    def digest(self, binders, start):
        for each in binders:
            value = Variable(each.name)
            if each.type != U32:
                value = Call(self.digest_def(each.type), (value,))
            start = Call("U32.mul", (Call("U32.add", (start, value)), Literal(U32, 2654435761)))
        return start

    def digest_def(self, type_):
        """The name of a function from a Data type to U32."""
        if type_ not in self.digests:
            name, whole = f"digest{next(self.numbers)}", self.binder(type_)
            self.digests[type_], rows = name, []
            for tag, (constructor, types) in enumerate(self.program.constructors(type_).items()):
                fields = tuple(map(self.binder, types))
                rows.append(((Construct(constructor, fields),), self.digest(fields, Literal(U32, tag))))
            self.program.defs[name] = Def(name, (whole,), U32, Match((whole.name,), tuple(rows)))
        return self.digests[type_]

    def terms(self, types, scope, size):
        return tuple(self.term(each, scope, size) for each in types)

    def term(self, type_, scope, size):
        ways = [self.variable, self.def_call, self.base_call, self.generic_call, self.built, self.applied]
        if size > 0:
            if self.chance(0.05):
                return self.lets(type_, scope, 1, size - 1)
            for way in self.random.choices(ways, [4, 3, 5, 2, 3, 1], k=4):
                if term := way(type_, scope, size):
                    return term
        return self.variable(type_, scope, size) or self.built(type_, scope, size)

    def use(self, binder, scope):
        if not binder.reusable:
            scope.remove(binder)
        return Variable(binder.name)

    def variable(self, type_, scope, size):
        fitting = [each for each in scope if each.type == type_]
        return self.use(self.random.choice(fitting), scope) if fitting else None

    def built(self, type_, scope, size):
        if type_ in LITERALS and (type_ in (U32, F32) or size <= 0 or self.chance(0.7)):
            return Literal(type_, self.random.choice(LITERALS[type_]))
        if type_ == CHAR:
            return Construct("Chr", self.terms([U32], scope, 0))
        if type_.name == "Function":
            return self.function(type_, scope, size - 1)
        if type_.name == "Array":
            depth = Literal(NAT, self.random.randrange(3))
            return Call("Array.new", (depth, *self.terms(type_.parts, scope, size - 1)), type_.parts)
        constructors = list(self.program.constructors(type_).items())
        name, fields = self.random.choice(constructors + constructors[1:]) if size > 0 else constructors[0]
        return Construct(name, self.terms(fields, scope, size - 1))

    def function(self, type_, scope, size):
        binder = self.binder(type_.parts[0])
        scope.append(binder)
        body = self.term(type_.parts[1], scope, size)
        scope[:] = [each for each in scope if each is not binder]
        return Lambda(binder, body)

    def applied(self, type_, scope, size):
        if self.flat:
            return None
        held = [each.type for each in scope if each.type.name == "Function" and each.type.parts[1] == type_]
        function_type = self.random.choice(held or [Type("Function", (self.any_type(), type_))])
        function, argument = self.terms([function_type, function_type.parts[0]], scope, size - 1)
        if isinstance(function, Let | Apply):  # upstream cannot build a call whose head comes to a let
            function = Call(
                "Pair.fst", (Construct("Tuple", (function, Literal(U32, 0))),), (function_type, U32)
            )
        return Apply(function, function_type, argument)

    def arguments(self, callee, scope, size, most_fuel=3, count=None):
        types = [each.type for each in callee.parameters[:count]]
        if types[:1] == [NAT]:
            return (Literal(NAT, self.random.randint(0, most_fuel)), *self.terms(types[1:], scope, size))
        return self.terms(types, scope, size)

    def def_call(self, type_, scope, size):
        smaller = [each for each in scope if each in self.smaller]
        if smaller and self.current.result == type_ and self.chance(0.8):
            first = self.use(self.random.choice(smaller), scope)
            rest = self.terms([each.type for each in self.current.parameters[1:]], scope, size - 1)
            return Call(self.current.name, (first, *rest))
        fitting = []
        for each in self.program.defs.values():
            last = each.parameters[-1]
            if each.result == type_:
                fitting.append((each, None))
            elif Type("Function", (last.type, each.result)) == type_ and not last.reusable:
                fitting.append((each, -1))
        if not fitting:
            return None
        callee, count = self.random.choice(fitting)
        return Call(callee.name, self.arguments(callee, scope, size - 1, count=count), bang=self.chance(0.05))

    def base_call(self, type_, scope, size):
        fitting = [each for each in SCALAR_FUNCTIONS + TEXT_FUNCTIONS * (not self.flat) if each[3] == type_]
        if not fitting:
            return None
        name, sign, parameters, _ = self.random.choice(fitting)
        return Call(name, self.terms(parameters, scope, size - 1), operator=sign * self.chance(0.7))

    def generic_call(self, type_, scope, size):
        other = self.random.choice(scope).type if scope else U32
        other = U32 if self.is_too_wide(type_, other) else other
        choices = [
            ("Bool.pick", (type_,), (BOOL, type_, type_)),
            ("Pair.fst", (type_, other), (Type("Pair", (type_, other)),)),
            ("Pair.snd", (other, type_), (Type("Pair", (other, type_)),)),
        ]
        if type_.is_data:
            choices.append(("Maybe.default", ("&2", type_), (Type("Maybe", (type_,)), type_)))
        if type_.name == "List":
            choices += [("List.append", ("&2", *type_.parts), (type_, type_))] * 2
            choices.append(("List.reverse", ("&2", *type_.parts), (type_,)))
        if type_.name == "Array":
            choices += [("Array.set", type_.parts, (type_, U32, *type_.parts))] * 3
        if type_.name == "Pair" and (array := type_.parts[0]).name == "Array":
            if type_.parts[1] == array:
                return Call("Array.clone", self.terms([array], scope, size), array.parts)
            if type_.parts[1:] == array.parts:
                return Call("Array.get", self.terms([array, U32], scope, size), array.parts)
        if other.name == "List" and self.chance(0.7):
            return self.fold(other, type_, scope, size)
        name, statics, parameters = self.random.choice(choices)
        return Call(name, self.terms(parameters, scope, size - 1), statics)

    def fold(self, list_type, type_, scope, size):
        """A template's lambda sees no local variable, and may use its own only once."""
        state, item = self.binder(type_, reusable=0), self.binder(list_type.parts[0], reusable=0)
        step = Lambda(state, Lambda(item, self.term(type_, [state, item], size - 1)), is_template=True)
        arguments = (step, *self.terms([list_type, type_], scope, size - 1))
        return Call("List.foldl", arguments, ("~&2", f"~{item.type}", f"~{type_}"))
