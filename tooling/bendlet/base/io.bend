# IO. An action is a closure that has its effect when it is called. Compiled code is strict, makes its calls in
# order and never drops one, so the primitives below can simply have effects. An action that has to wait gives
# back the rest of itself, for the event loop in tasks.bend to call later.

type _Step<-A: Type> is Type:
  _Gave{value: A}
  _Waits{rest: _IO<A>}

type _IO<-A: Type> is Type:
  _IO{perform: Unit -> _Step<A>}

def _run(-A: Type, action: IO(A)) -> _Step<A>:
  _IO{perform} = action
  perform(Unit{})

def IO.pure(-A: Type, value: A) -> IO(A):
  _IO{_ => _Gave{value}}

def _then(-A: Type, -B: Type, step: _Step<A>, next: A -> IO(B)) -> _Step<B>:
  match step:
    case _Gave{value}: _run(B, next(value))
    case _Waits{rest}: _Waits{IO.bind(A, B, rest, next)}

def IO.bind(-A: Type, -B: Type, first: IO(A), next: A -> IO(B)) -> IO(B):
  _IO{_ => _then(A, B, _run(A, first), next)}

def _write(descriptor: U32, text: String, ending: String) -> IO(Unit):
  _IO{_ =>
    _ = _text_put(text)
    _ = _text_put(ending)
    _Gave{_text_write(descriptor)}}

def IO.print(text: String) -> IO(Unit):
  _write(1, text, "\n")

def IO.write(text: String) -> IO(Unit):
  _write(1, text, "")

def IO.print_err(text: String) -> IO(Unit):
  _write(2, text, "\n")

def IO.die(-A: Type, code: U32, message: String) -> IO(A):
  do IO<A>:
    IO.print_err(message)
    _stop(A, code)

def _stop(-A: Type, code: U32) -> IO(A):
  _IO{_ => Empty.absurd(_Step<A>, _die(code))}

def IO.exit(code: U32) -> IO(Unit):
  _stop(Unit, code)

def IO.pass(-A: Type, result: Result<&1, &1, U32 & String, A>) -> IO(A):
  match result:
    case Fail{(errno, reason)}: IO.die(A, errno, reason)
    case Done{value}: IO.pure(A, value)

def IO.try(-A: Type, action: IO(Result<&1, &1, U32 & String, A>)) -> IO(A):
  do IO<A>:
    result : Result<&1, &1, U32 & String, A> <- action
    IO.pass(A, result)

def _arguments(count: Nat, later: List<String>) -> List<String>:
  match count:
    case 1n++index:
      _ = _text_add_argument(index)
      _arguments(index, _text_take() <> later)
    case _: later

def IO.args() -> IO(List<String>):
  _IO{_ => _Gave{_arguments(_argument_count(), [])}}

def _argument_bytes(count: Nat, later: List<+List<U32>>) -> List<+List<U32>>:
  match count:
    case 1n++index:
      _ = _bytes_add_argument(index)
      _argument_bytes(index, _bytes_take() <> later)
    case _: later

def IO.args_bytes() -> IO(List<+List<U32>>):
  _IO{_ => _Gave{_argument_bytes(_argument_count(), [])}}

def IO.get_env(name: String) -> IO(Result<&1, &1, U32 & String, String>):
  _IO{_ =>
    _ = _text_put(name)
    _Gave{_text_or_error(_text_look_up_variable())}}

def IO.now() -> IO(Nat):
  _IO{_ => _Gave{_now()}}

def IO.random_u32() -> IO(Result<&1, &1, U32 & String, U32>):
  _IO{_ => _Gave{Done{_random()}}}

def IO.thread_count() -> IO(U32):
  _IO{_ => _Gave{_thread_count()}}

# Text goes to and from the run time through a buffer of code points: see runtime/text.c.

def _text_put(text: String) -> Unit:
  _fold_text(~Unit, ~(_ => character => _text_add(Char.to_u32(character))), text, Unit{})

def _text_drain(count: Nat, later: String) -> String:
  match count:
    case 1n+fewer: _text_drain(fewer, SCon{Chr{_text_remove_last()}, later})
    case _: later

def _text_take() -> String:
  _text_drain(_text_length(), "")

def _bytes_put(bytes: +List<U32>) -> Unit:
  List.foldl(~&2, ~U32, ~Unit, ~(_ => byte => _text_add(byte)), bytes, Unit{})

def _bytes_drain(count: Nat, later: +List<U32>) -> +List<U32>:
  match count:
    case 1n+fewer: _bytes_drain(fewer, _text_remove_last() <> later)
    case _: later

def _bytes_take() -> +List<U32>:
  _bytes_drain(_text_length(), [])

# An effect's primitive gives an errno, or 0. Where it fails, it leaves the buffer empty.
def _unless(-A: Type, +errno: U32, value: A) -> Result<&1, &1, U32 & String, A>:
  match errno:
    case 0: Done{value}
    case _:
      _ = _text_add_error(errno)
      Fail{(errno, _text_take())}

def _text_or_error(errno: U32) -> Result<&1, &1, U32 & String, String>:
  _unless(String, errno, _text_take())

def _text_add_error(errno: U32) -> Unit:
  import "primitive"

def _bytes_add_argument(index: Nat) -> Unit:
  import "primitive"

def _text_add(code: U32) -> Unit:
  import "primitive"

def _text_length() -> Nat:
  import "primitive"

def _text_remove_last() -> U32:
  import "primitive"

def _text_write(descriptor: U32) -> Unit:
  import "primitive"

def _text_add_f32(value: F32) -> Unit:
  import "primitive"

def _text_parse_f32() -> Unit:
  import "primitive"

def _text_look_up_variable() -> U32:
  import "primitive"

def _text_add_argument(index: Nat) -> Unit:
  import "primitive"

def _argument_count() -> Nat:
  import "primitive"

def _thread_count() -> U32:
  import "primitive"

def _now() -> Nat:
  import "primitive"

def _random() -> U32:
  import "primitive"

def _die(code: U32) -> Empty:
  import "primitive"
