"""Runs one piece of code in the jail. The code can tamper with all of this, so Causette trusts nothing that follows.

Writes one byte to the reply pipe when ready, reads a request and then batches of rows from standard input, one JSON
document a line, and writes its reply.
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

REPLY_DESCRIPTOR = 3
CODE_FILE = "<code>"
MAX_OPEN_FILES = 64
MAX_FRAMES = 5
MAX_REASON_LENGTH = 2000


class Request(TypedDict):
    code: str
    columns: list[query_frame.Column]
    memory_bytes: int
    cpu_seconds: int
    result_rows: int
    result_columns: int


def main() -> None:
    # They would crowd out what the code prints, and ask for nothing that changes a result.
    warnings.simplefilter("ignore", FutureWarning)
    with open(REPLY_DESCRIPTOR, "wb") as replies:
        replies.write(b"\n")
        replies.flush()
        request: Request = json.loads(sys.stdin.buffer.readline())
        restrict(request)
        try:
            reply = json.dumps(run(request), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        except MemoryError:
            reply = '"out_of_memory"'
        except BaseException as error:  # noqa: BLE001 - whatever the code raises goes back to the model
            reply = json.dumps({"exception": describe(error, request["code"])}, ensure_ascii=False)
        replies.write(reply.encode(errors="replace"))
    # Skips the interpreter's slow teardown, and any exit hook that the code left.
    os._exit(0)


def restrict(request: Request) -> None:
    """Hard limits, which nothing in the jail has the privilege to raise."""
    for kind, wanted in (
        (resource.RLIMIT_AS, request["memory_bytes"]),
        (resource.RLIMIT_CPU, request["cpu_seconds"]),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        _, inherited = resource.getrlimit(kind)
        limit = wanted if inherited == resource.RLIM_INFINITY else min(wanted, inherited)
        resource.setrlimit(kind, (limit, limit))


def run(request: Request) -> object:
    frame = query_frame.from_batches(request["columns"], map(json.loads, sys.stdin.buffer))
    scope = {"__name__": "__main__", "__builtins__": builtins, "df": frame, "pd": pd, "np": np, "exit": sys.exit}
    try:
        exec(compile(request["code"], CODE_FILE, "exec"), scope)  # noqa: S102
    except SystemExit as stop:
        if stop.code:
            raise
    if scope.get("result") is None:
        return "no_result"
    return {"table": result_table.encode(scope["result"], request["result_rows"], request["result_columns"])}


def describe(error: BaseException, code: str) -> dict[str, object]:
    """A traceback with the code's own frames only: those of libraries are long, and cannot be corrected."""
    linecache.cache[CODE_FILE] = (len(code), None, code.splitlines(keepends=True), CODE_FILE)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == CODE_FILE]
    line = frames[-1].lineno if frames else None
    if isinstance(error, SyntaxError) and error.filename == CODE_FILE:
        line = error.lineno
    places = "".join(f"Line {frame.lineno}: {(frame.line or '')[:200]}\n" for frame in frames[-MAX_FRAMES:])
    reason = "".join(traceback.format_exception_only(error))[:MAX_REASON_LENGTH]
    ancestry = [kind.__name__ for kind in type(error).__mro__]
    return {"ancestry": ancestry, "line": line, "traceback": (places + reason).rstrip()}


if __name__ == "__main__":
    main()
