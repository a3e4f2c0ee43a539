# Names that clash in C, or with bendlet's private ones, do not clash in Bend.
import Base

type Box is Data:
  Task{int: U32, f0: U32}

type _IO is Data:
  _IO{}

def a.b() -> U32: 1
def a_b() -> U32: 2
def _run(static: U32, stack: U32, t: U32, _1: U32) -> U32: (static + stack + t + _1 : U32)
def U32.cube(+value: U32) -> U32: (value * value * value : U32)
def Task(status: U32) -> Box: Task{status, 0}

def main() -> U32 & Box & _IO:
  (_run!(a.b(), a_b(), U32.cube(2), 0), Task!(5), _IO{})

#|(11, Task{5, 0}, _IO{})
