"""Terms and bodies. Each method is named for its grammar rule, and operators are read by precedence."""

import re
from collections.abc import Sized

from bendlet import limits
from bendlet.errors import Rejected, Unsupported
from bendlet.parse import literals, proofs, syntax
from bendlet.parse.scanner import KEYWORDS, WORD, Scanner, unexpected
from bendlet.parse.syntax import Quantity, Term
from bendlet.source import Span

LEVELS = ["->", "& |", "||", "&&", "< <= > >=", "<> ++ <&>", ".|.", ".^.", ".&.", "<< >>", "+ -", "* / %"]
LEVEL_OF = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}
LEVEL_OF["<-"] = -1  # never an operator, and not to be read as `<`
TIGHTEST = len(LEVELS)
RIGHT_ASSOCIATIVE = {"->", "&", "|", "<>", "++", "<&>"}
OPERATOR = re.compile("|".join(map(re.escape, sorted(LEVEL_OF, key=len, reverse=True))))

MISPLACED_KEYWORDS = {
    "match": "a term (a match heads a def body, not a term)",
    "case": "a match heading this case (this case is orphaned)",
    "return": "a do-block heading this return",
}


class TermParser:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.depth = 0
        self.types_read_ahead: dict[int, tuple[Term, int]] = {}
        self.todos: dict[int, Span] = {}  # by position

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise Unsupported(self.scanner.here(), f"nesting deeper than {limits.NESTING} levels")

    def limit_chain(self, items: Sized) -> None:
        if len(items) > limits.CHAIN:
            feature = f"more than {limits.CHAIN} statements, items or operators in a row"
            raise Unsupported(self.scanner.here(), feature)

    # term = atom (call | index | "=>" body | operator term)*
    def term(self, level: int = 0) -> Term:
        scanner = self.scanner
        self.descend()
        start = scanner.position
        links = [self.atom()]
        while longer := self.suffix(links[-1], start, level):
            links.append(longer)
            self.limit_chain(links)
        self.depth -= 1
        return links[-1]

    def suffix(self, left: Term, start: int, level: int) -> Term | None:
        scanner = self.scanner
        following = scanner.peek()
        if following in ",):}":
            return None
        if following in "([" and scanner.starts_line:
            return None
        if scanner.at(("(", "!(")):
            return self.call(left, start)
        if scanner.take("["):
            return self.index(left, start)
        if level == 0 and scanner.take("=>"):
            return syntax.Lambda(left.span, left, self.block())
        found = OPERATOR.match(scanner.text, scanner.position)
        if found and self.is_operator(found.group(), level):
            return self.operator(left, start, found.group())
        return None

    def is_operator(self, symbol: str, level: int) -> bool:
        """Apply the spacing rules, which let `+x`, `-x`, `%e` and a closing `>` follow a term."""
        scanner = self.scanner
        after = scanner.peek(len(symbol))
        if symbol == "<" and scanner.touching:
            return True
        if LEVEL_OF[symbol] < level:
            return False
        if symbol in ("+", "-"):
            return after != ">" and not WORD.match(after)
        if symbol == "%":
            return after.isspace()
        return not (symbol.startswith(">") and scanner.touching)

    def operator(self, left: Term, start: int, symbol: str) -> Term:
        scanner = self.scanner
        touching, symbol_span = scanner.touching, scanner.here(len(symbol))
        scanner.take(symbol)
        right = self.term(LEVEL_OF[symbol] + (symbol not in RIGHT_ASSOCIATIVE))
        if symbol == "<":
            if touching and scanner.at(("->", "&", "|")) and not scanner.at(("&&", "||", "&|", "|&")):
                raise scanner.error("'>' or ',' (a compound type argument takes parens: F<(A & B)>)")
            if scanner.at((">", ",")):
                if not isinstance(left, syntax.Name):
                    raise scanner.error("a family name before <..> (a comparison here needs parens)")
                scanner.take(",")
                arguments = [right, *self.terms_until(">")]
                return syntax.Family(scanner.span_from(start), left.text, arguments)
        if symbol == "<>":
            return syntax.Constructor(scanner.span_from(start), "Con", [left, right])
        return syntax.Operator(scanner.span_from(start), symbol_span, left, right)

    # call = ["!"] "(" ("~" term)* term* ")"
    def call(self, function: Term, start: int) -> Term:
        scanner = self.scanner
        bang = scanner.take("!")
        scanner.expect("(")
        arguments, tildes = [], []
        while scanner.at("~"):
            tildes.append(scanner.here())
            scanner.take("~")
            arguments.append(self.term())
            scanner.take(",")
        arguments += self.terms_until(")")
        return syntax.Call(scanner.span_from(start), function, arguments, tildes, bang)

    # index = "[" term "]" ["<-" term]
    def index(self, array: Term, start: int) -> Term:
        scanner = self.scanner
        index = self.term()
        scanner.expect("]")
        span = scanner.span_from(start)
        writes = not scanner.starts_line and scanner.take("<-")
        return syntax.Index(span, array, index, self.term(LEVEL_OF["||"]) if writes else None)

    def terms_until(self, closer: str) -> list[Term]:
        terms: list[Term] = []
        while not self.scanner.take(closer):
            terms.append(self.term())
            self.limit_chain(terms)
            self.scanner.take(",")
        return terms

    def atom(self) -> Term:
        scanner = self.scanner
        start, first = scanner.position, scanner.peek()
        if word := scanner.word():
            return self.keyword_term(word) if word in KEYWORDS else self.named_term()
        if "0" <= first <= "9":
            return self.numeral()
        if first == '"':
            return literals.string(scanner)
        if first == "'":
            return literals.character(scanner)
        if scanner.take("("):
            return self.parenthesised(start)
        if scanner.take("["):
            return self.bracketed(start)
        if scanner.take("+"):
            marked = self.term(TIGHTEST)
            return syntax.Reusable(scanner.span_from(start), marked)
        for quantity in Quantity:
            if scanner.take(f"&{quantity.value}"):
                return syntax.QuantityLiteral(scanner.span_from(start), quantity)
        if first in proofs.FORMS:
            scanner.take(first)
            return proofs.FORMS[first](self, start)
        raise scanner.error("a term")

    # named_term = name ["{" term* "}"]
    def named_term(self) -> Term:
        scanner = self.scanner
        name = scanner.name()
        if scanner.touching and scanner.take("{"):
            fields = self.terms_until("}")
            return syntax.Constructor(scanner.span_from(name.span.start), name.text, fields)
        return name

    def keyword_term(self, word: str) -> Term:
        scanner = self.scanner
        span = scanner.here(len(word))
        scanner.take(word)
        match word:
            case "Type" | "Data":
                quantity = Quantity.MANY if word == "Data" else Quantity.ONCE
                return syntax.Kind(span, syntax.QuantityLiteral(span, quantity))
            case "Quant":
                return syntax.QuantSort(span)
            case "Kind":
                scanner.expect("(")
                argument = self.term()
                scanner.expect(")")
                return syntax.Kind(scanner.span_from(span.start), argument)
            case "do":
                return self.do_block(span.start)
        raise unexpected(span, MISPLACED_KEYWORDS.get(word, f"a term (the keyword '{word}' cannot head one)"))

    # numeral = number | nat "+" term
    def numeral(self) -> Term:
        scanner = self.scanner
        literal = literals.number(scanner)
        if not (literal.type == "Nat" and scanner.touching and scanner.take("+")):
            return literal
        assert isinstance(literal.value, int)
        rest = self.term()
        span = scanner.span_from(literal.span.start)
        if isinstance(rest, syntax.Literal) and rest.type == "Nat":
            assert isinstance(rest.value, int)
            if literal.value + rest.value <= literals.U32_MAX:
                return syntax.Literal(span, "Nat", literal.value + rest.value)
        return syntax.Successor(span, literal.value, rest) if literal.value else rest

    # parenthesised = "(" (term ",")* body [":" term] ")"
    def parenthesised(self, start: int) -> Term:
        scanner = self.scanner
        items = [self.body(None)]
        while not isinstance(items[-1], syntax.Let | syntax.Match) and scanner.take(","):
            items.append(self.body(None))
            self.limit_chain(items)
        result = as_term(items.pop())
        if scanner.take(":"):
            result = syntax.Namespaced(result.span, result, self.type_after_colon())
        scanner.expect(")")
        for item in reversed(items):
            result = syntax.Constructor(scanner.span_from(start), "Tuple", [item, result])
        return result

    # bracketed = "[" term* "]" | "[" term ":" term ("^" | "*") term "]"
    def bracketed(self, start: int) -> Term:
        scanner = self.scanner
        items = [] if scanner.at("]") else [self.term()]
        if items and scanner.take(":"):
            type_ = self.term(TIGHTEST)
            by_size = scanner.take("*")
            if not by_size:
                scanner.expect("^")
            amount = self.term()
            scanner.expect("]")
            depth = depth_of_size(amount) if by_size else amount
            return syntax.NewArray(scanner.span_from(start), items[0], type_, depth)
        scanner.take(",")
        items += self.terms_until("]")
        span = scanner.span_from(start)
        result = syntax.Constructor(span, "Nil", [])
        for item in reversed(items):
            result = syntax.Constructor(span, "Con", [item, result])
        return result

    # do_block = "do" name "<" term* ">" ":" step* ["return"] term
    def do_block(self, start: int) -> Term:
        scanner = self.scanner
        name = scanner.name()
        if not scanner.take("<"):
            raise scanner.error(f"'<' (a do block is written do {name.text}<...>:)")
        arguments = self.terms_until(">")
        monad = syntax.Family(scanner.span_from(start), name.text, arguments)
        scanner.expect(":")
        column = scanner.column()
        steps: list[syntax.Step] = []
        while True:
            returns = scanner.take_word("return")
            step_start, first = scanner.position, self.term()
            step = None if returns else self.step(first, step_start, column)
            if step is None:
                return syntax.Do(scanner.span_from(start), monad, steps, first, returns)
            steps.append(step)
            self.limit_chain(steps)
            scanner.take(";")

    # step = name ":" term ("<-" | "=") term | term "<-" term | term
    def step(self, first: Term, start: int, column: int) -> syntax.Step | None:
        scanner = self.scanner
        nameless = syntax.Name(first.span, "_")
        if is_binder(first) and scanner.take(":"):
            type_ = self.term(LEVEL_OF["&"])
            is_let = not scanner.at("==") and scanner.take("=")
            if not is_let:
                scanner.expect("<-")
            value = self.term()
            return syntax.Step(scanner.span_from(start), first, type_, value, is_let)
        if scanner.at("=") and is_binder(first):
            raise scanner.error('a do-block let with its type (write "x : T = ...")')
        if self.continues_at(column):
            return syntax.Step(first.span, nameless, syntax.Name(first.span, "Unit"), first, False)
        if scanner.take("<-"):
            value = self.term()
            return syntax.Step(scanner.span_from(start), nameless, first, value, False)
        return None

    def continues_at(self, column: int) -> bool:
        scanner = self.scanner
        return scanner.at(";") or (not scanner.finished and scanner.column() == column)

    def block(self) -> Term:
        """A body inside a term."""
        return as_term(self.body(None))

    # body = let* (match | term)
    def body(self, case_column: int | None) -> Term:
        """`case_column` is that of the enclosing `case`. Inside a term there is none."""
        scanner = self.scanner
        start = scanner.position
        lets: list[syntax.Let] = []
        while True:
            if scanner.word() == "match":
                result = self.match(scanner.column(start) - 1 if case_column is None else case_column)
                break
            result, is_statement = self.statement()
            if not is_statement:
                break
            assert isinstance(result, syntax.Let)
            lets.append(result)
            self.limit_chain(lets)
            scanner.take(";")
        for let in reversed(lets):
            let.body, result = result, let
        return result

    # let = ["-"] pattern+ [":" term] "=" term+ | name "[" term "]" "<-" term
    def statement(self) -> tuple[Term, bool]:
        """A let whose body is yet to be filled in, or else the term that ends the body."""
        scanner = self.scanner
        start = scanner.position
        erased = scanner.take("-")
        first = scanner.name() if erased else self.term()
        patterns = [first]
        while not scanner.starts_line and self.at_binder(erased):
            patterns.append(self.term())
        type_ = self.let_type() if len(patterns) == 1 else None
        if len(patterns) == 1 and not erased and not type_ and (scanner.at("==") or not scanner.at("=")):
            array = written_array(first, start)
            if array and self.continues_at(scanner.column(start)):
                return syntax.Let(first.span, [array], [first], False, first), True
            return first, False
        scanner.expect("=")
        values = [self.term() for _ in patterns]
        if type_:
            values = [syntax.Annotated(scanner.span_from(start), values[0], type_)]
        for pattern in patterns:
            if (type_ or len(patterns) > 1) and not is_binder(pattern):
                raise Rejected(
                    pattern.span, "a name (a parallel or typed let binds names; destructure in its body)"
                )
        return syntax.Let(first.span, patterns, values, erased, first), True

    def at_binder(self, erased: bool) -> bool:
        word = self.scanner.word()
        return word not in KEYWORDS if word else not erased and self.scanner.at("+")

    def let_type(self) -> Term | None:
        """The `: T` of a typed let. With no `=` after it, the colon belongs to an enclosing form."""
        scanner = self.scanner
        before = scanner.last_end
        if not scanner.take(":"):
            return None
        start, type_ = scanner.position, self.type_after_colon()
        if scanner.at("="):
            return type_
        self.types_read_ahead[start] = type_, scanner.last_end
        scanner.move_to(before)
        return None

    def type_after_colon(self) -> Term:
        """Reading again what `let_type` has read would double the work at each level of nesting."""
        if self.scanner.position not in self.types_read_ahead:
            return self.term()
        type_, end = self.types_read_ahead.pop(self.scanner.position)
        self.scanner.move_to(end)
        return type_

    # match = "match" term+ ":" ("case" term+ ":" body)*
    def match(self, outer_column: int) -> Term:
        scanner = self.scanner
        self.descend()
        start = scanner.position
        scanner.take("match")
        scrutinees = self.columns()
        header = scanner.span_from(start)
        first_column = scanner.column()
        rows: list[syntax.Row] = []
        while scanner.word() == "case" and outer_column < first_column <= scanner.column():
            column = scanner.column()
            scanner.take("case")
            row_start, patterns = scanner.position, self.columns()
            if len(patterns) != len(scrutinees):
                row = Span(scanner.source, row_start, scanner.last_end - 1)
                raise unexpected(row, f"{len(scrutinees)} patterns (one per scrutinee)")
            rows.append(syntax.Row(patterns, self.body(column)))
        self.depth -= 1
        return syntax.Match(header, scrutinees, rows)

    def columns(self) -> list[Term]:
        terms = [self.term()]
        while not self.scanner.take(":"):
            self.scanner.take(",")
            terms.append(self.term())
            self.limit_chain(terms)
        return terms


def as_term(body: Term) -> Term:
    return syntax.Block(body.span, body) if isinstance(body, syntax.Let | syntax.Match) else body


def is_binder(term: Term) -> bool:
    name = term.term if isinstance(term, syntax.Reusable) else term
    return isinstance(name, syntax.Name) and "." not in name.text


def written_array(term: Term, start: int) -> Term | None:
    """The variable that `a[i] <- v` binds again, when it stands as a statement."""
    if isinstance(term, syntax.Index) and term.value and is_binder(term.array):
        return term.array if term.array.span.start == start else None
    return None


def depth_of_size(size: Term) -> Term:
    count = size.value if isinstance(size, syntax.Literal) and size.type == "Nat" else 0
    assert isinstance(count, int)
    if count.bit_count() != 1:
        raise Rejected(size.span, "a power of two count (^d takes a depth)")
    return syntax.Literal(size.span, "Nat", count.bit_length() - 1)
