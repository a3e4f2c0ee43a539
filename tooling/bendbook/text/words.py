"""Counts, lists and suggestions in messages."""

from collections.abc import Iterable


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown word: the nearest known one, or else the choices."""
    from difflib import get_close_matches

    choices = sorted(set(known))
    if nearest := get_close_matches(word, choices, n=1):
        return f"; did you mean `{nearest[0]}`?"
    if 0 < len(choices) <= 20:
        return "; the choices are " + ", ".join(f"`{choice}`" for choice in choices)
    return ""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[object]) -> str:
    *others, last = list(dict.fromkeys(map(str, words))) or [""]
    return f"{', '.join(others)} and {last}" if others else last
