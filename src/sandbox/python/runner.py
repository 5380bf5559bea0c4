"""Runs one piece of code in the jail. The code can tamper with all of this, so Causette does not trust the reply.

The runner writes one byte to the reply pipe when it is ready. It then reads a request and batches of rows from standard
input, one JSON document on each line, runs the code, and writes its reply.
"""

import builtins
import json
import linecache
import os
import resource
import sys
import traceback
import warnings
from typing import TypedDict

import numpy as np
import pandas as pd

import query_frame
import result_table

# jail.rs has the same constant.
REPLY_DESCRIPTOR = 3
CODE_FILE = "<code>"
MAX_OPEN_FILES = 64
MAX_FRAMES = 5
MAX_LINE_LENGTH = 200
MAX_REASON_LENGTH = 2000


class Request(TypedDict):
    code: str
    columns: list[query_frame.Column]
    memory_bytes: int
    cpu_seconds: int
    result_rows: int
    result_columns: int


def main() -> None:
    # These warnings would crowd out what the code prints, and they never affect a result.
    warnings.simplefilter("ignore", FutureWarning)
    with open(REPLY_DESCRIPTOR, "wb") as reply_pipe:
        reply_pipe.write(b"\n")
        reply_pipe.flush()
        request: Request = json.loads(sys.stdin.buffer.readline())
        apply_limits(request)
        reply_pipe.write(reply_to(request).encode(errors="replace"))
    # Skips the interpreter's slow teardown, and any exit hook that the code left.
    os._exit(0)


def apply_limits(request: Request) -> None:
    set_hard_limit(resource.RLIMIT_AS, request["memory_bytes"])
    set_hard_limit(resource.RLIMIT_CPU, request["cpu_seconds"])
    set_hard_limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    set_hard_limit(resource.RLIMIT_CORE, 0)


def set_hard_limit(kind: int, limit: int) -> None:
    """Nothing in the jail has the privilege to raise a hard limit. A lower one that was inherited therefore stays."""
    _, inherited = resource.getrlimit(kind)
    if inherited != resource.RLIM_INFINITY:
        limit = min(limit, inherited)
    resource.setrlimit(kind, (limit, limit))


def reply_to(request: Request) -> str:
    try:
        return json.dumps(run(request), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except MemoryError:
        # Written out, because there may be no memory left to build it.
        return '"out_of_memory"'
    except BaseException as error:  # noqa: BLE001 - whatever the code raises goes back to the model
        return json.dumps({"exception": describe(error, request["code"])}, ensure_ascii=False)


def run(request: Request) -> object:
    frame = query_frame.from_batches(request["columns"], map(json.loads, sys.stdin.buffer))
    scope = {"__name__": "__main__", "__builtins__": builtins, "df": frame, "pd": pd, "np": np, "exit": sys.exit}
    try:
        exec(compile(request["code"], CODE_FILE, "exec"), scope)  # noqa: S102
    except SystemExit as stop:
        # exit() and exit(0) are ordinary ways for the code to end.
        if stop.code:
            raise
    if scope.get("result") is None:
        return "no_result"
    return {"table": result_table.encode(scope["result"], request["result_rows"], request["result_columns"])}


def describe(error: BaseException, code: str) -> dict[str, object]:
    """Keeps only the code's own frames. Those of libraries are long, and the model cannot correct them."""
    # The code is not in a file, so this is how the traceback finds the text of its lines.
    linecache.cache[CODE_FILE] = (len(code), None, code.splitlines(keepends=True), CODE_FILE)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == CODE_FILE]
    line = frames[-1].lineno if frames else None
    if isinstance(error, SyntaxError) and error.filename == CODE_FILE:
        line = error.lineno
    places = "".join(describe_frame(frame) for frame in frames[-MAX_FRAMES:])
    reason = "".join(traceback.format_exception_only(error))[:MAX_REASON_LENGTH]
    ancestry = [kind.__name__ for kind in type(error).__mro__]
    return {"ancestry": ancestry, "line": line, "traceback": (places + reason).rstrip()}


def describe_frame(frame: traceback.FrameSummary) -> str:
    text = frame.line or ""
    return f"Line {frame.lineno}: {text[:MAX_LINE_LENGTH]}\n"


if __name__ == "__main__":
    main()
