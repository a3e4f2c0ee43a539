import Base

def main() -> IO(Unit):
  IO.print("0")
