"""Lists the loops in a PTX file, each by the constants that it multiplies with."""

import re
import sys
from pathlib import Path

ptx = Path(sys.argv[1]).read_text()
# A loop is a label, and a later jump back to it.
bodies = [body for _, body in re.findall(r"^(\$?\w+):$(?=(.*?\bbra(?:\.uni)?\s+\1;))", ptx, re.M | re.S)]
for factors in sorted(re.findall(r"\b(?:mul|mad)\.lo\.\w+\s+%\w+, %\w+, (\w+)", body) for body in bodies):
    print("a loop that multiplies by", " and ".join(factors) or "no constant")
