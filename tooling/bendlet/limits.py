"""The sizes past which bendlet answers "unsupported". docs/pages/bendlet/index.md lists them."""

SOURCE_BYTES = 2 * 1024 * 1024
NESTING = 500  # terms inside terms, and matches inside matches
CHAIN = 20_000  # statements in a body, items in a list, operators in a row
PATTERN_SIZE = 1_000  # a Nat or a String written as a pattern
MATCH_BRANCHES = 20_000  # in one def, once its matches are decision trees
EVALUATION_STEPS = 2_000_000  # in the checker, for one declaration
NAT_BITS = 4_096  # of a Nat in the checker
TYPE_SIZE = 2_000  # names in the type of a run-time value, with its aliases unfolded
SPECIALISATION_DEPTH = 24  # copies of one generic def or datatype that each ask for the next
TEMPLATE_INSTANCES = 5_000
TEMPLATE_STEPS = 200_000  # terms copied to make one instance of a template

# What the Python stages need in order to reach the limits above.
PYTHON_FRAMES = 400_000
PYTHON_STACK_BYTES = 512 * 1024 * 1024
