"""Moves a value between two layouts of one type.

A type such as `Full(height)` is stored in one way where `height` is known, and in another where it is not.
There, it is a box with a tag, whose contents have the layout of their type's outline. So whoever opens a box
knows what is in it without knowing who filled it.
"""

from collections.abc import Callable

from bendlet.errors import Unsupported
from bendlet.lower import ir, types
from bendlet.lower.layouts import Layout, Layouts, Storage, Variant
from bendlet.resolve.program import CHANNEL_TYPE

NewFunction = Callable[[str, list[ir.Variable], Layout], ir.Function]
ORIGIN = "(conversion)"


class Conversions:
    def __init__(self, layouts: Layouts, names: ir.Names, new_function: NewFunction) -> None:
        self.layouts = layouts
        self.names = names
        self.new_function = new_function
        self.known: dict[tuple[Layout, Layout], ir.Function] = {}
        self.variant_for(layouts.nothing)  # a computed type may turn out to be a proof's

    def outline(self, layout: Layout) -> Layout:
        return self.layouts.of(types.outline(self.layouts.types[layout]))

    def variant_for(self, layout: Layout) -> Variant:
        variants = self.layouts.any.variants
        if not any(variant.fields == [layout] for variant in variants):
            variants.append(Variant(layout.description, len(variants), [layout]))
        return next(variant for variant in variants if variant.fields == [layout])

    def function(self, source: Layout, target: Layout) -> ir.Function:
        if (source, target) not in self.known:
            value = self.names.variable("value", source)
            function = self.known[source, target] = self.new_function(ORIGIN, [value], target)
            function.body = self.body(value, target)
        return self.known[source, target]

    def body(self, value: ir.Variable, target: Layout) -> ir.Block:
        source, layouts, statements = value.layout, self.layouts, list[ir.Statement]()
        if target is layouts.nothing:
            return self.ending(statements, target, ir.Constant([], 0))
        if target is layouts.any:
            inner = self.converted(statements, value, self.outline(source))
            return self.ending(statements, target, ir.Construct([inner], self.variant_for(inner.layout)))
        if source is layouts.any:
            return self.opened(value, target)
        if target.storage == Storage.CLOSURE and source.storage in (Storage.CLOSURE, Storage.ERASED):
            return self.ending(statements, target, ir.Close([value], self.wrapper(source, target)))
        one, other = layouts.types[source], layouts.types[target]
        if not (isinstance(one, types.Data) and isinstance(other, types.Data) and one.name == other.name):
            return ir.Block([], ir.Switch(value, []))  # only a contradiction makes such types equal
        if one.name == CHANNEL_TYPE:
            raise Unsupported(None, "a channel whose type is computed from a value")
        return ir.Block([], ir.Switch(value, [self.rebuilt(each, target) for each in source.variants]))

    def opened(self, box: ir.Variable, target: Layout) -> ir.Block:
        contents = [self.outline(target)]
        if target.storage == Storage.CLOSURE:  # a function that gives proofs is erased
            contents.append(self.layouts.nothing)
        arms = []
        for layout in contents:
            inner, statements = self.names.variable("inner", layout), list[ir.Statement]()
            result = self.converted(statements, inner, target)
            arms.append(ir.Arm(self.variant_for(layout), [inner], ir.Block(statements, ir.Return([result]))))
        return ir.Block([], ir.Switch(box, arms))

    def rebuilt(self, variant: Variant, target: Layout) -> ir.Arm:
        fields = [self.names.variable("field", layout) for layout in variant.fields]
        twin, statements = target.variant(variant.constructor), list[ir.Statement]()
        operands = [self.converted(statements, *pair) for pair in zip(fields, twin.fields, strict=True)]
        return ir.Arm(variant, fields, self.ending(statements, target, ir.Construct(operands, twin)))

    def wrapper(self, source: Layout, target: Layout) -> ir.Function:
        """It converts the argument, calls the closure that it holds, and converts the result."""
        result = closure = self.names.variable("closure", source)
        argument, statements = self.names.variable("argument", target.parts[0]), list[ir.Statement]()
        function = self.new_function(ORIGIN, [closure, argument], target.parts[1])
        if source.parts:
            operands = [closure, self.converted(statements, argument, source.parts[0])]
            result = self.assigned(statements, source.parts[1], ir.Apply(operands))
        function.body = ir.Block(statements, ir.Return([self.converted(statements, result, function.result)]))
        return function

    def converted(self, statements: list[ir.Statement], value: ir.Variable, target: Layout) -> ir.Variable:
        if value.layout is target:
            return value
        return self.assigned(statements, target, ir.Call([value], self.function(value.layout, target)))

    def assigned(
        self, statements: list[ir.Statement], layout: Layout, operation: ir.Operation
    ) -> ir.Variable:
        target = self.names.variable("t", layout)
        statements.append(ir.Assign(target, operation))
        return target

    def ending(self, statements: list[ir.Statement], layout: Layout, operation: ir.Operation) -> ir.Block:
        return ir.Block(statements, ir.Return([self.assigned(statements, layout, operation)]))
