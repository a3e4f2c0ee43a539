import Base

# No work at all, so the time of this program is the cost of getting in.
def nothing(value: U32) -> U32:
  value

# One ! call: enough to open the device and launch a kernel.
def main() -> IO(Unit):
  IO.print(U32.show(nothing!(0)))
