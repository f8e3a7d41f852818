"""For property-based tests of parsers: good files, spoilt as disks and people spoil them."""

import re
import warnings

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from foldback_core.errors import ErrorCode, FoldBackError

QUICK = settings(
    max_examples=150,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
_WORD = re.compile(rb"[\w.+-]+")
_WORDS = (
    *b"0 1 -1 2 0.5 1,5 1e308 -1e999 nan inf 4294967296 _ x list null true".split(),
    *b'[ ] [] {} " \' : , # &a *a ! % \\ "\\n" "\\ud800" "\\UFFFFFFFF"'.split(),
    *(b"", b"\n", b"\r", b"\t", b"\0", b"\xff", b"9" * 30, b"9" * 5000, "\u0663\u2028".encode()),
)
_EDITS = st.tuples(
    st.sampled_from(("word", "word", "word", "bytes", "cut", "repeat", "drop")),
    st.integers(0, 2**16),
    st.sampled_from(_WORDS) | st.binary(max_size=4),
)


def _edited(data, edits):
    for kind, number, new in edits:
        place, words = number % (len(data) + 1), list(_WORD.finditer(data))
        lines = data.splitlines(keepends=True) or [b""]
        line = number % len(lines)
        if kind == "word" and words:
            start, stop = words[number % len(words)].span()
            data = data[:start] + new + data[stop:]
        elif kind == "cut":
            data = data[:place]
        elif kind in ("repeat", "drop"):
            lines[line] *= 2 if kind == "repeat" else 0
            data = b"".join(lines)
        else:
            data = data[:place] + new + data[place + len(new) :]
    return data


def spoilt(*samples):
    """One of the samples, which are bytes, after one to three edits."""
    return st.builds(_edited, st.sampled_from(samples), st.lists(_EDITS, min_size=1, max_size=3))


def result_or_one_line(read, path, data):
    """What `read` makes of a file of `data`, or None if it refuses in a line that names it."""
    path.write_bytes(data)
    try:
        with warnings.catch_warnings(record=True, action="always") as printed:
            return read(path)
    except FoldBackError as error:
        assert error.code == ErrorCode.BAD_INPUT
        assert len(error.message.splitlines()) == 1
        assert path.name in error.message
        return None
    finally:
        assert not [str(warning.message) for warning in printed]
