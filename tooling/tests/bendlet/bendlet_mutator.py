"""Small, seeded changes to Bend source: most break it, and some give another valid program."""

import re

TOKEN = re.compile(r"[A-Za-z_][\w.]*|\d[\w.]*|\"[^\"\n]*\"|\s+|=>|->|<-|<>|&\d|.", re.DOTALL)
SPLICES = [
    *"( ) { } [ ] < > , ; : = + - ~ ! ? @ & | % \\ ' \" # _ . => -> <- <> ++ <&> &0 &1 &2".split(),  # noqa: SIM905
    *"def type law match case do return for is import Type Data Kind Quant @unsafe main".split(),  # noqa: SIM905
    *"0 1n 1n+ 300n+ 4294967295n 1.0 'c' [] Unit{} Tuple Zero{} Nat U32 IO Array Empty".split(),  # noqa: SIM905
    *["\n", "\n  ", " ", "\t", "\r\n", "\0", "é", "\ufeff"],
]


def kind(token):
    if token[0].isalpha():
        return "dotted" if "." in token else "capital" if token[0].isupper() else "small"
    return token.strip("0123456789") if token[0].isdigit() else None


def mutated(text, random):
    tokens = TOKEN.findall(re.sub(r"^#.*\n", "", text, flags=re.MULTILINE))
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        random.choice([swap_like] * 6 + [splice, splice, remove, mark, move_line])(tokens, random)
    return "".join(tokens)


def swap_like(tokens, random):
    """Puts a name or number in the place of a nearby one of its kind. That often gets past the parser."""
    places = [place for place, token in enumerate(tokens) if kind(token) is not None]
    place = random.choice(places)
    alike = [each for each in places if abs(each - place) < 80 and kind(tokens[each]) == kind(tokens[place])]
    tokens[place] = tokens[random.choice(alike)]


def splice(tokens, random):
    place = random.randrange(len(tokens))
    tokens[place : place + random.randrange(2)] = [random.choice(SPLICES)]


def remove(tokens, random):
    place = random.randrange(1, len(tokens))
    del tokens[place : place + random.choice([1, 1, 2, 5, 40])]


def mark(tokens, random):
    """Changes how often a variable may be used, or sends a call to the device."""
    place = random.choice([place for place, token in enumerate(tokens) if kind(token) is not None])
    if tokens[place + 1 : place + 2] == ["("]:
        tokens.insert(place + 1, "!")
    else:
        tokens[place - (tokens[place - 1] in "+-~") : place] = [random.choice("+-~ ")]


def move_line(tokens, random):
    lines = "".join(tokens).split("\n")
    place = random.randrange(len(lines))
    line = lines[place] if random.random() < 0.5 else lines.pop(place)
    lines.insert(max(0, place + random.randint(-3, 3)), line)
    tokens[:] = TOKEN.findall("\n".join(lines))
