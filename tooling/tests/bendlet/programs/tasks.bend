import Base

def say(found: Maybe<&1, String>) -> IO(Unit):
  IO.print(Maybe.show(~&1, ~String, ~(text => text), found))

def post(+channel: Chan(String), text: String) -> IO(Unit):
  IO.bind(Result<&1, &1, String, Unit>, Unit, Chan.send(String, channel, text),
          \{Done: _ => IO.print("sent"); Fail: back => IO.print("returned " ++ back)})

def collect(channel: Chan(String)) -> IO(Unit):
  IO.bind(Maybe<&1, String>, Unit, Chan.recv(String, channel), say)

def after(milliseconds: U32, text: String) -> IO(String):
  IO.bind(Unit, String, IO.sleep(milliseconds), _ => IO.pure(String, text))

def count_up(+channel: Chan(Nat), +count: Nat) -> IO(Unit):
  match count:
    case 0n: Chan.close(Nat, channel)
    case 1n+fewer:
      do IO<Unit>:
        sent : Result<&1, &1, Nat, Unit> <- Chan.send(Nat, channel, count)
        count_up(channel, fewer)

@unsafe
def add_up(+channel: Chan(Nat), sum: Nat, next: Maybe<&1, Nat>) -> IO(Nat):
  match next:
    case None{}: IO.pure(Nat, sum)
    case Some{n}: IO.bind(Maybe<&1, Nat>, Nat, Chan.recv(Nat, channel), add_up(channel, (sum + n : Nat)))

def main() -> IO(Unit):
  do IO<Unit>:
    +direct : Chan(String) <- Chan.new(String, 0)
    IO.spawn(Unit, post(direct, "first"))
    IO.spawn(Unit, post(direct, "second"))
    IO.print("spawned")
    collect(direct)
    Chan.close(String, direct)
    IO.sleep(0)
    +reused : Chan(String) <- Chan.new(String, 1)
    post(direct, "stale")
    collect(direct)
    IO.bind(Poll<&1, &1, Maybe<&1, String>, Unit>, Unit, Chan.try_recv(String, reused, 5),
            \{Ready: say; Wait: _ => IO.print("nothing yet")})
    post(reused, "kept")
    IO.bind(Poll<&1, &1, Result<&1, &1, String, Unit>, String>, Unit, Chan.try_send(String, reused, "extra", 0),
            \{Ready: _ => IO.print("taken"); Wait: back => IO.print("no room for " ++ back)})
    Chan.close(String, reused)
    collect(reused)
    slow : Chan(String) <- IO.fork(String, after(20, "forked"))
    IO.bind(String, Unit, IO.join(String, slow), IO.print)
    IO.bind(Maybe<&1, String>, Unit, IO.within(String, 1, after(200, "late")), say)
    IO.bind(Maybe<&1, String>, Unit, IO.within(String, 100, IO.pure(String, "prompt")), say)
    +numbers : Chan(Nat) <- Chan.new(Nat, 5)
    IO.spawn(Unit, count_up(numbers, 100000n))
    sum : Nat <- add_up(numbers, 0n, Some{0n})
    IO.spawn(Unit, IO.bind(String, Unit, after(1, "after main"), IO.print))
    IO.print(Nat.show(sum))

#|spawned
#|sent
#|Some(first)
#|returned second
#|returned stale
#|None
#|nothing yet
#|sent
#|no room for extra
#|Some(kept)
#|forked
#|None
#|Some(prompt)
#|5000050000
#|after main
