# Tasks and channels. One event loop runs the tasks in turn, each until it ends or has to wait: see runtime/tasks.c.
# The run time holds a task's rest, or a value on its way through a channel, as a closure packed into a Nat.

def _pack(-A: Type, closure: Unit -> A) -> Nat:
  import "primitive"

def _unpack(-A: Type, packed: Nat) -> Unit -> A:
  import "primitive"

def _settle(step: _Step<Unit>) -> Unit:
  match step:
    case _Gave{_}: _task_end()
    case _Waits{_IO{rest}}: _task_keep(_pack(_Step<Unit>, rest))

@unsafe
def _event_loop(next: Nat) -> Unit:
  match next:
    case 0n: Unit{}
    case _:
      _ = _settle(_unpack(_Step<Unit>, next)(Unit{}))
      _event_loop(_task_next())

def _dropped(-A: Type, step: _Step<A>) -> _Step<Unit>:
  match step:
    case _Gave{_}: _Gave{Unit{}}
    case _Waits{rest}: _Waits{_IO{_ => _dropping(A, rest)}}

def _dropping(-A: Type, action: IO(A)) -> _Step<Unit>:
  _dropped(A, _run(A, action))

def _start(-A: Type, action: IO(A)) -> Unit:
  _task_start(_pack(_Step<Unit>, _ => _dropping(A, action)))

# What an IO main is compiled to.
def _run_all(-A: Type, main: IO(A)) -> Unit:
  _ = _start(A, main)
  _event_loop(_task_next())

def IO.spawn(-A: Type, action: IO(A)) -> IO(Unit):
  _IO{_ => _Gave{_start(A, action)}}

def IO.sleep(milliseconds: U32) -> IO(Unit):
  _IO{_ =>
    _ = _task_sleep(milliseconds)
    _Waits{IO.pure(Unit, Unit{})}}

type _Channel<-A: Type> is Data:
  _Channel{handle: Nat}

# How the running task's last use of a channel ended.
type _Outcome is Data:
  _Passed{}
  _Closed{}
  _TimedOut{}

def _handle(-A: Type, channel: Chan(A)) -> Nat:
  _Channel{handle} = channel
  handle

def _parcel(-A: Type) -> A:
  _unpack(A, _task_parcel())(Unit{})

def _once_done(-A: Type, must_wait: Bool, answer: _Outcome -> A) -> _Step<A>:
  match must_wait:
    case True{}: _Waits{_IO{_ => _Gave{answer(_task_outcome())}}}
    case False{}: _Gave{answer(_task_outcome())}

# A patience of 0 waits for ever, and one of 1+n waits n milliseconds.
def _send(-A: Type, -B: Type, channel: Chan(A), value: A, patience: Nat, answer: _Outcome -> B) -> IO(B):
  _IO{_ => _once_done(B, _channel_send(_handle(A, channel), _pack(A, _ => value), patience), answer)}

def _receive(-A: Type, -B: Type, channel: Chan(A), patience: Nat, answer: _Outcome -> B) -> IO(B):
  _IO{_ => _once_done(B, _channel_receive(_handle(A, channel), patience), answer)}

def _sent(-A: Type, outcome: _Outcome) -> Result<&1, &1, A, Unit>:
  match outcome:
    case _Passed{}: Done{Unit{}}
    case _: Fail{_parcel(A)}

def _received(-A: Type, outcome: _Outcome) -> Maybe<&1, A>:
  match outcome:
    case _Passed{}: Some{_parcel(A)}
    case _: None{}

def Chan.new(-A: Type, room: U32) -> IO(Chan(A)):
  _IO{_ => _Gave{_Channel{_channel_new(room)}}}

def Chan.send(-A: Type, channel: Chan(A), value: A) -> IO(Result<&1, &1, A, Unit>):
  _send(A, Result<&1, &1, A, Unit>, channel, value, 0n, _sent(A))

def Chan.recv(-A: Type, channel: Chan(A)) -> IO(Maybe<&1, A>):
  _receive(A, Maybe<&1, A>, channel, 0n, _received(A))

def Chan.try_send(-A: Type, channel: Chan(A), value: A, milliseconds: U32)
    -> IO(Poll<&1, &1, Result<&1, &1, A, Unit>, A>):
  _send(A, Poll<&1, &1, Result<&1, &1, A, Unit>, A>, channel, value, 1n+U32.to_nat(milliseconds),
        \{_TimedOut: Wait{_parcel(A)}; outcome => Ready{_sent(A, outcome)}})

def Chan.try_recv(-A: Type, channel: Chan(A), milliseconds: U32) -> IO(Poll<&1, &1, Maybe<&1, A>, Unit>):
  _receive(A, Poll<&1, &1, Maybe<&1, A>, Unit>, channel, 1n+U32.to_nat(milliseconds),
           \{_TimedOut: Wait{Unit{}}; outcome => Ready{_received(A, outcome)}})

def Chan.close(-A: Type, channel: Chan(A)) -> IO(Unit):
  _IO{_ => _Gave{_channel_close(_handle(A, channel))}}

def _spawn_into(-A: Type, channel: Chan(A), action: IO(A)) -> IO(Unit):
  IO.spawn(Result<&1, &1, A, Unit>, IO.bind(A, Result<&1, &1, A, Unit>, action, Chan.send(A, channel)))

def IO.fork(-A: Type, action: IO(A)) -> IO(Chan(A)):
  do IO<Chan(A)>:
    +channel : Chan(A) <- Chan.new(A, 1)
    _spawn_into(A, channel, action)
    return channel

def IO.join(-A: Type, +channel: Chan(A)) -> IO(A):
  IO.bind(Maybe<&1, A>, A, Chan.recv(A, channel), \{
    None: IO.die(A, 1, "IO.join: the channel was closed");
    Some: value => IO.bind(Unit, A, Chan.close(A, channel), _ => IO.pure(A, value))})

# Whichever loses still runs to its end before the program exits.
def IO.within(-A: Type, milliseconds: U32, action: IO(A)) -> IO(Maybe<&1, A>):
  in_time = IO.bind(A, Maybe<&1, A>, action, value => IO.pure(Maybe<&1, A>, Some{value}))
  too_late = IO.bind(Unit, Maybe<&1, A>, IO.sleep(milliseconds), _ => IO.pure(Maybe<&1, A>, None{}))
  do IO<Maybe<&1, A>>:
    +first : Chan(Maybe<&1, A>) <- IO.fork(Maybe<&1, A>, in_time)
    _spawn_into(Maybe<&1, A>, first, too_late)
    IO.join(Maybe<&1, A>, first)

def _task_start(packed: Nat) -> Unit:
  import "primitive"

def _task_next() -> Nat:
  import "primitive"

def _task_keep(packed: Nat) -> Unit:
  import "primitive"

def _task_end() -> Unit:
  import "primitive"

def _task_sleep(milliseconds: U32) -> Unit:
  import "primitive"

def _task_outcome() -> _Outcome:
  import "primitive"

def _task_parcel() -> Nat:
  import "primitive"

def _channel_new(room: U32) -> Nat:
  import "primitive"

def _channel_send(handle: Nat, parcel: Nat, patience: Nat) -> Bool:
  import "primitive"

def _channel_receive(handle: Nat, patience: Nat) -> Bool:
  import "primitive"

def _channel_close(handle: Nat) -> Unit:
  import "primitive"
