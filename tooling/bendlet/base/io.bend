# IO. An action is a closure that has its effect when it is called. Compiled code is strict, makes its calls in
# order and never drops one, so the primitives below can simply have effects.

type _IO<-A: Type> is Type:
  _IO{perform: Unit -> A}

def IO(-A: Type) -> Type:
  _IO<A>

def _run(-A: Type, action: IO(A)) -> A:
  _IO{perform} = action
  perform(Unit{})

def IO.pure(-A: Type, value: A) -> IO(A):
  _IO{_ => value}

def IO.bind(-A: Type, -B: Type, first: IO(A), next: A -> IO(B)) -> IO(B):
  _IO{_ => _run(B, next(_run(A, first)))}

def _write(descriptor: U32, text: String, ending: String) -> IO(Unit):
  _IO{_ =>
    _ = _text_put(text)
    _ = _text_put(ending)
    _text_write(descriptor)}

def IO.print(text: String) -> IO(Unit):
  _write(1, text, "\n")

def IO.write(text: String) -> IO(Unit):
  _write(1, text, "")

def IO.print_err(text: String) -> IO(Unit):
  _write(2, text, "\n")

def IO.die(-A: Type, code: U32, message: String) -> IO(A):
  do IO<A>:
    IO.print_err(message)
    _IO{_ => Empty.absurd(A, _die(code))}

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
  _IO{_ => _arguments(_argument_count(), [])}

def _variable(is_set: Bool) -> Result<&1, &1, U32 & String, String>:
  match is_set:
    case True{}: Done{_text_take()}
    case False{}: Fail{(2, "No such file or directory")}

def IO.get_env(name: String) -> IO(Result<&1, &1, U32 & String, String>):
  _IO{_ =>
    _ = _text_put(name)
    _variable(_text_look_up_variable())}

def IO.now() -> IO(Nat):
  _IO{_ => _now()}

def IO.sleep(milliseconds: U32) -> IO(Unit):
  _IO{_ => _sleep(milliseconds)}

def IO.random_u32() -> IO(Result<&1, &1, U32 & String, U32>):
  _IO{_ => Done{_random()}}

def IO.thread_count() -> IO(U32):
  _IO{_ => _thread_count()}

# Text goes to and from the run time through a buffer of code points: see runtime/text.c.

def _text_put(text: String) -> Unit:
  _fold_text(~Unit, ~(_ => character => _text_add(Char.to_u32(character))), text, Unit{})

def _text_drain(count: Nat, later: String) -> String:
  match count:
    case 1n+fewer: _text_drain(fewer, SCon{Chr{_text_remove_last()}, later})
    case _: later

def _text_take() -> String:
  _text_drain(_text_length(), "")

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

def _text_look_up_variable() -> Bool:
  import "primitive"

def _text_add_argument(index: Nat) -> Unit:
  import "primitive"

def _argument_count() -> Nat:
  import "primitive"

def _thread_count() -> U32:
  import "primitive"

def _now() -> Nat:
  import "primitive"

def _sleep(milliseconds: U32) -> Unit:
  import "primitive"

def _random() -> U32:
  import "primitive"

def _die(code: U32) -> Empty:
  import "primitive"
