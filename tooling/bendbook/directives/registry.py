"""The list of directives."""

import re

from bendbook.directives.availability import Availability
from bendbook.directives.base import Directive
from bendbook.directives.chart import Chart
from bendbook.directives.checks import Checks
from bendbook.directives.checksum import Checksum
from bendbook.directives.emitted import Emitted
from bendbook.directives.examples import Examples
from bendbook.directives.figure import FigureDirective
from bendbook.directives.image import Image
from bendbook.directives.machines import Machines
from bendbook.directives.metric import MetricDirective
from bendbook.directives.output import Output
from bendbook.directives.quote import Define, Quote
from bendbook.directives.size import Lines, Size
from bendbook.directives.speedup import Speedup
from bendbook.directives.time import Time
from bendbook.directives.timings import Timings
from bendbook.directives.useful import Useful

_ALL: list[type[Directive]] = [
    Availability,
    Chart,
    Checks,
    Checksum,
    Emitted,
    Examples,
    FigureDirective,
    Image,
    Lines,
    Machines,
    MetricDirective,
    Output,
    Quote,
    Size,
    Speedup,
    Time,
    Timings,
    Useful,
]
DIRECTIVES = {directive.__name__.removesuffix("Directive").lower(): directive for directive in _ALL}
TIES: dict[str, type[Directive]] = {"example": Define, "output": Output, "quote": Quote}  # in comments
# The start of a directive or of an include line, as it would stand in a page if nothing had read it.
_NAMES = "|".join(DIRECTIVES)
UNREAD = re.compile(rf"\{{\{{\s*(?:(?:{_NAMES})\s*\(|#(?:include|rustdoc_include|playground)\s)")
