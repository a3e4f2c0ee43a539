# Files and processes: see runtime/files.c and runtime/subprocess.c. Paths and data pass through the text buffer.

type File is Type:
  _File{descriptor: U32}

def _Answer(-A: Type) -> Type:
  Result<&1, &1, U32 & String, A>

def _mode_number(mode: String) -> U32:
  match mode:
    case "r": 0
    case "r+": 1
    case "w": 2
    case "a": 3
    case "x": 4
    case _: 5

def _open(mode: String) -> _Step<_Answer(File)>:
  errno = _file_open(_mode_number(mode))
  _Gave{_unless(File, errno, _File{_file_answer()})}

def _text_put_as_bytes(text: String) -> Unit:
  _ = _text_put(text)
  _text_to_bytes()

def File.open(path: String, mode: String) -> IO(_Answer(File)):
  _IO{_ =>
    _ = _text_put_as_bytes(path)
    _open(mode)}

def File.open_bytes(path: +List<U32>, mode: String) -> IO(_Answer(File)):
  _IO{_ =>
    _ = _bytes_put(path)
    _open(mode)}

# The file comes back beside each answer.
def _using(-A: Type, file: File, use: U32 -> _Answer(A)) -> IO(File & _Answer(A)):
  _File{+descriptor} = file
  _IO{_ => _Gave{(_File{descriptor}, use(descriptor))}}

def _read_text(file: File, most: U32, by_line: Bool) -> IO(File & _Answer(String)):
  _using(String, file, descriptor =>
    errno = _file_read(descriptor, 0n, most, by_line)
    _ = _text_from_bytes()
    _text_or_error(errno))

# A place of 0 is the file's own position, and one of 1+n is the offset n.
def _read_bytes(file: File, place: Nat, most: U32) -> IO(File & _Answer(+List<U32>)):
  _using(+List<U32>, file, descriptor =>
    errno = _file_read(descriptor, place, most, False{})
    _unless(+List<U32>, errno, _bytes_take()))

def _write_bytes(file: File, place: Nat, bytes: +List<U32>) -> IO(File & _Answer(Unit)):
  _using(Unit, file, descriptor =>
    _ = _bytes_put(bytes)
    _unless(Unit, _file_write(descriptor, place), Unit{}))

def File.read(file: File, most: U32) -> IO(File & _Answer(String)):
  _read_text(file, most, False{})

def File.read_line(file: File, most: U32) -> IO(File & _Answer(String)):
  _read_text(file, most, True{})

def File.read_bytes(file: File, most: U32) -> IO(File & _Answer(+List<U32>)):
  _read_bytes(file, 0n, most)

def File.read_at(file: File, offset: U32, most: U32) -> IO(File & _Answer(+List<U32>)):
  _read_bytes(file, 1n+U32.to_nat(offset), most)

def File.write(file: File, text: String) -> IO(File & _Answer(Unit)):
  _using(Unit, file, descriptor =>
    _ = _text_put_as_bytes(text)
    _unless(Unit, _file_write(descriptor, 0n), Unit{}))

def File.write_bytes(file: File, bytes: +List<U32>) -> IO(File & _Answer(Unit)):
  _write_bytes(file, 0n, bytes)

def File.write_at(file: File, offset: U32, bytes: +List<U32>) -> IO(File & _Answer(Unit)):
  _write_bytes(file, 1n+U32.to_nat(offset), bytes)

def File.size(file: File) -> IO(File & _Answer(U32)):
  _using(U32, file, descriptor =>
    errno = _file_size(descriptor)
    _unless(U32, errno, _file_answer()))

def File.close(file: File) -> IO(Unit):
  _File{descriptor} = file
  _IO{_ => _Gave{_file_close(descriptor)}}

def _add_argument(word: String) -> Unit:
  _ = _text_put(word)
  _process_add_argument()

def _output(stream: U32) -> String:
  _ = _process_add_output(stream)
  _text_take()

# It gives the exit status, then what the program wrote to its two streams. No shell is involved.
def Process.run(program: String, arguments: List<String>, input: String, most: U32, milliseconds: U32)
    -> IO(_Answer(U32 & (String & String))):
  _IO{_ =>
    _ = List.foldl(~&1, ~String, ~Unit, ~(_ => word => _add_argument(word)), program <> arguments, Unit{})
    _ = _text_put(input)
    errno = _process_run(most, milliseconds)
    status = _file_answer()
    out = _output(0)
    _Gave{_unless(U32 & (String & String), errno, (status, out, _output(1)))}}

def _text_to_bytes() -> Unit:
  import "primitive"

def _text_from_bytes() -> Unit:
  import "primitive"

def _file_open(mode: U32) -> U32:
  import "primitive"

def _file_read(descriptor: U32, place: Nat, most: U32, by_line: Bool) -> U32:
  import "primitive"

def _file_write(descriptor: U32, place: Nat) -> U32:
  import "primitive"

def _file_size(descriptor: U32) -> U32:
  import "primitive"

def _file_close(descriptor: U32) -> Unit:
  import "primitive"

def _file_answer() -> U32:
  import "primitive"

def _process_add_argument() -> Unit:
  import "primitive"

def _process_run(most: U32, milliseconds: U32) -> U32:
  import "primitive"

def _process_add_output(stream: U32) -> Unit:
  import "primitive"
