"""The cache of compiled code, tried on a small kernel of two files."""

import os
import subprocess
import sys

import numba
import pytest

from settlement_env.engine.compiling.jit import TESTED_NUMBAS

pytestmark = pytest.mark.slow

KERNEL = """from settlement_env.engine.compiling.jit import kernel
from callee import answer
@kernel
def ask(): return answer()"""
CALLEE = "from settlement_env.engine.compiling.jit import rule\n@rule\ndef answer(): return {}"
LAST = """import numpy as np
from settlement_env.engine.compiling.jit import kernel
at = kernel(lambda row, index: row[index])
print(at(np.arange(8), 7))
print(at(np.arange(8), -1))
"""
# As on a read-only file system, which permissions would not be for root.
READ_ONLY = """import errno, os, sys
def refuse(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull
    if writes or (event == "os.mkdir" and not os.path.isdir(arguments[0])):
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(refuse)
"""
NEW_NOISE = (
    "from settlement_env.engine.worldgen.noise import noise_sheets; print(noise_sheets(8, 3.0, 1, 0.5, 2.0).shape)"
)


@pytest.fixture
def start(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "caller.py").write_text(KERNEL)

    def start(answer, cache=tmp_path / "cache", first=""):
        (source / "callee.py").write_text(CALLEE.format(answer))
        variables = os.environ | {"NUMBA_CACHE_DIR": str(cache), "NUMBA_DISABLE_JIT": "0"}
        command = [sys.executable, "-B", "-c", f"{first}\nimport caller; print(caller.ask())"]
        return lambda: subprocess.Popen(command, cwd=source, env=variables, text=True, stdout=-1, stderr=-1)

    return start


def test_processes_may_compile_at_once_and_then_reuse_the_result_until_a_callee_changes(start, tmp_path):
    launch = start(1)
    first, second = (process.communicate() for process in [launch(), launch()])
    assert first[0] == second[0] == "1\n" and "Compiling" in first[1] + second[1]
    assert launch().communicate() == ("1\n", "")
    assert start(2)().communicate()[0] == "2\n"
    assert sorted(path.name for path in (tmp_path / "source").iterdir()) == ["callee.py", "caller.py"]


def test_a_negative_index_is_out_of_bounds_and_bounds_checks_catch_it(tmp_path):
    (tmp_path / "last.py").write_text(LAST)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "0", "NUMBA_BOUNDSCHECK": "1"}
    run = subprocess.run([sys.executable, "last.py"], cwd=tmp_path, env=variables, text=True, capture_output=True)
    assert run.stdout == "7\n" and "IndexError" in run.stderr


def test_a_cache_that_cannot_be_written_only_slows_the_start(start, tmp_path):
    (tmp_path / "a file").touch()
    out, err = start(3, cache=tmp_path / "a file")().communicate()
    assert out == "3\n" and "set NUMBA_CACHE_DIR" in err


def test_a_read_only_cache_serves_what_it_holds_and_the_rest_is_compiled(start):
    start(5)().communicate()
    assert start(5, first=READ_ONLY)().communicate() == ("5\n", "")
    out, err = start(6, first=READ_ONLY + NEW_NOISE)().communicate()
    assert out == "(1, 8, 8)\n6\n" and "Read-only file system" in err


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbi", 0.5), ("*.nbc", 0)])
def test_an_empty_or_cut_off_file_is_made_again(start, tmp_path, pattern, kept):
    launch = start(4)
    launch().communicate()
    (path,) = (tmp_path / "cache").rglob(pattern)
    os.truncate(path, int(kept * path.stat().st_size))
    out, err = launch().communicate()
    assert out == "4\n" and err.count("\n") == 1
    assert launch().communicate() == ("4\n", "")


TWO_SIZES = """import sys
import numpy as np
from settlement_env.engine.compiling.jit import TUNED, kernel, rule, specialised
@rule
def last(record): return record.row[len(record.row) - 1]
@kernel
def read(records): return last(records[0])
for size in map(int, sys.argv[1:]):
    records = np.array([(np.arange(size),)], [("row", np.int32, (size,))])
    print(TUNED, specialised(read, records)(records))
"""


@pytest.mark.parametrize("plain", ["0", "1"])
def test_code_for_two_sizes_that_two_processes_compiled_is_not_confused_in_a_third(plain, tmp_path):
    (tmp_path / "sizes.py").write_text(TWO_SIZES)
    variables = os.environ | {
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NUMBA_DISABLE_JIT": "0",
        "SETTLEMENT_PLAIN_NUMBA": plain,
    }
    for sizes in ("3", "7", "37"):
        run = subprocess.run([sys.executable, "sizes.py", *sizes], cwd=tmp_path, env=variables, capture_output=True)
    tuned = plain == "0" and numba.version_info.short in TESTED_NUMBAS
    assert (run.stdout.decode().split(), run.stderr) == ([str(tuned), "2", str(tuned), "6"], b"")
