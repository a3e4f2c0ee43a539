"""The decorator for the nodes of bendlet's trees."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Node = TypeVar("Node")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def node(cls: type[Node]) -> type[Node]:
    """A dataclass that is compared by identity.

    Every run of bendlet makes over a hundred, so it skips the two slow parts: a repr and a docstring.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(slots=True, eq=False, repr=False)(cls)
