"""Whether two values are the same, and whether a term of one type may stand where another is wanted."""

from collections.abc import Sequence

from bendlet.check import values
from bendlet.check.evaluate import Evaluator
from bendlet.check.values import Amount, Call, Construct, Literal, Value, body_at
from bendlet.parse.syntax import Quantity


class Conversion:
    """One question. Two calls are first compared `as_written`, which settles most without making them."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.answers: dict[tuple[Value, Value, bool], bool] = {}

    def fits(self, found: Value, wanted: Value) -> bool:
        """The only slack is that Data fits Type, and that a datatype may lack some constructors."""
        if self.same(found, wanted, as_written=True):
            return True
        found, wanted = self.evaluator.reduce(found), self.evaluator.reduce(wanted)
        match found, wanted:
            case values.Kind(offered), values.Kind(needed):
                return self.covers(offered, needed)
            case values.Family() as ours, values.Family() as theirs:
                is_within = ours.name == theirs.name and set(theirs.removed) <= set(ours.removed)
                return is_within and self.all_same(ours.arguments, theirs.arguments, False)
            case values.Arrow() as given, values.Arrow() as asked:
                argument = values.fresh()
                return (
                    given.quantity == asked.quantity
                    and self.fits(asked.domain, given.domain)
                    and self.fits(given.result(argument), asked.result(argument))
                )
        return self.same(found, wanted)

    def covers(self, offered: Value, needed: Value) -> bool:
        """Whether a type of `Kind(offered)` is also of `Kind(needed)`."""
        offered, needed = self.evaluator.reduce(offered), self.evaluator.reduce(needed)
        if isinstance(offered, Amount) and offered.quantity == Quantity.MANY:
            return True
        if isinstance(needed, Amount) and needed.quantity != Quantity.MANY:
            return True
        if isinstance(offered, values.Meet):
            return self.covers(offered.left, needed) and self.covers(offered.right, needed)
        if isinstance(needed, values.Meet):
            return self.covers(offered, needed.left) or self.covers(offered, needed.right)
        return self.same(offered, needed)

    def same(self, left: Value, right: Value, as_written: bool = False) -> bool:
        left, right = values.opened(left), values.opened(right)
        if left is right:
            return True
        question = (left, right, as_written)
        if question not in self.answers:
            self.evaluator.spend()
            if as_written:
                answer = self.same_heads(left, right, True)
            elif isinstance(left, Call) and isinstance(right, Call) and self.same(left, right, True):
                answer = True
            else:
                answer = self.same_heads(self.evaluator.reduce(left), self.evaluator.reduce(right), False)
            self.answers[question] = answer
        return self.answers[question]

    def all_same(self, ours: Sequence[Value], theirs: Sequence[Value], as_written: bool) -> bool:
        if len(ours) != len(theirs):
            return False
        for left, right in zip(ours, theirs, strict=True):  # noqa: SIM110  all() would use the C stack
            if not self.same(left, right, as_written):
                return False
        return True

    def same_heads(self, left: Value, right: Value, as_written: bool) -> bool:
        if left is right:
            return True
        if isinstance(left, values.Function) or isinstance(right, values.Function):
            argument = values.fresh()
            return self.same(body_at(left, argument), body_at(right, argument), as_written)
        if isinstance(left, Literal) and isinstance(right, Construct):
            left = values.unfolded(left)
        elif isinstance(left, Construct) and isinstance(right, Literal):
            right = values.unfolded(right)
        if type(left) is not type(right):
            return False
        if isinstance(left, Call) and isinstance(right, Call) and not as_written and self.by_eta(left, right):
            return True
        given = values.fresh() if isinstance(left, values.Arrow) else left
        (our_label, ours), (their_label, theirs) = taken_apart(left, given), taken_apart(right, given)
        return our_label == their_label and self.all_same(ours, theirs, as_written)

    def by_eta(self, left: Call, right: Call) -> bool:
        """Two defs with no arguments yet are the same if they agree on unknown ones."""
        if left.arguments or right.arguments or left.head == right.head:
            return False
        defs = [self.evaluator.program.definition(str(call.head)) for call in (left, right)]
        count = max(len(each.parameters) if each else 0 for each in defs)
        arguments = tuple(values.fresh() for _ in range(count))
        return count > 0 and self.same(Call(left.head, arguments), Call(right.head, arguments))


def taken_apart(value: Value, argument: Value) -> tuple[object, Sequence[Value]]:
    """What has to be equal, and the parts that have to be the same. An arrow is given `argument`."""
    match value:
        case Call(head, arguments):
            return (head, arguments) if isinstance(head, str) else (None, (head, *arguments))
        case Construct(name, fields):
            return name, fields
        case values.Family(name, arguments, removed):
            return (name, frozenset(removed)), arguments
        case Literal(type_, content):
            return (type_, content), ()
        case values.Arrow():
            return value.quantity, (value.domain, value.result(argument))
        case values.Kind(quantity):
            return None, (quantity,)
        case Amount(amount):
            return amount, ()
        case values.Meet(left, right):
            return None, (left, right)
        case values.Equation(first, second, third) | values.Rewrite(first, second, third):
            return None, (first, second, third)
        case values.Matcher(term, frame):
            bodies = [arm.body for arm in term.arms] + ([term.default] if term.default else [])
            return [(arm.constructor, arm.bits) for arm in term.arms], values.delay_all(bodies, frame)
        case values.Atom(text):
            return text, ()
    return value, ()
