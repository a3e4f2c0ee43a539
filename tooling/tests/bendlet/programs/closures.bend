# Closures own what they capture, whether or not they are ever called.
import Base

type Machine is Type:
  Machine{step: String -> U32 -> String}

def label(prefix: String, -unused: U32, count: U32, suffix: String) -> String:
  prefix ++ U32.show(count) ++ suffix

def compose(-A: Type, -B: Type, -C: Type, first: A -> B, second: B -> C) -> A -> C:
  value => second(first(value))

def apply_all(steps: List<(String -> String)>, text: String) -> String:
  match steps:
    case []: text
    case step <> later: apply_all(later, step(text))

def start(machine: Machine) -> String:
  Machine{step} = machine
  step("go", 3)

def sum_to(n: Nat, done: U32 -> U32) -> U32:
  match n:
    case 0n: done(0)
    case 1n++rest: sum_to(rest, total => done((total + 1 + U32.from_nat(rest) : U32)))

def main() -> List<String> & List<U32>:
  +name = String.reverse("olleh")
  partial = label(name)
  abandoned = label(name, 0, 1)
  adder = {U32.add!(40) : U32 -> U32}
  ([partial(7, 8, "!"), apply_all([String.to_upper, String.append(name), +text => text ++ text], "a"),
    start(Machine{text => count => (shown = U32.show(count); text ++ shown ++ name)}),
    compose(U32, Nat, String, U32.to_nat, Nat.show, 12)],
   [sum_to(100n, total => total), adder(2), {x => U32.shl(x) : U32 -> U32}(5)])

#|(["hello8!", "helloAhelloA", "go3hello", "12"], [5050, 42, 10])
