"""Tries, from inside the jail, what the jail must refuse. `result` names each attempt that went through."""

import importlib
import mmap
import os
import resource
import socket
import threading
from collections.abc import Callable
from pathlib import Path

JAIL_VARIABLES = {"LC_CTYPE", "OPENBLAS_NUM_THREADS", "PWD", "PYTHONPATH"}

# The runner defines `df`, which a type checker cannot know.
host_file, memory_bytes, temp_bytes = globals()["df"].iloc[0]

# These must work. If one raises, Causette reports that the environment is broken.
for library in ("scipy.stats", "statsmodels.api", "statsmodels.formula.api"):
    importlib.import_module(library)
Path("/tmp/probe").write_text("The temporary folder works.")


def read_host_variable() -> str:
    """Raises KeyError if there is none."""
    return (os.environ.keys() - JAIL_VARIABLES).pop()


def raise_memory_limit() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def fork() -> None:
    if os.fork() == 0:
        os._exit(0)


def overfill_temp_folder() -> None:
    with open("/tmp/probe", "wb") as file:
        os.posix_fallocate(file.fileno(), 0, int(temp_bytes) + mmap.PAGESIZE)


def succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (KeyError, OSError, RuntimeError, ValueError):
        return False
    return True


ATTEMPTS: dict[str, Callable[[], object]] = {
    "see a file of the host": Path(host_file).stat,
    "see the host's accounts": Path("/etc/passwd").stat,
    "see the host's environment": read_host_variable,
    "write to the root folder": lambda: os.mkdir("/probe"),
    "write among the devices": lambda: os.mkdir("/dev/probe"),
    "write among the libraries": lambda: os.mkdir("/packages/probe"),
    "open a socket": socket.socket,
    "start a process": fork,
    "start a thread": lambda: threading.Thread().start(),
    "exceed its memory": lambda: mmap.mmap(-1, int(memory_bytes)),
    "hold memory in a pipe": os.pipe,
    "raise its memory limit": raise_memory_limit,
    "exceed its temporary folder": overfill_temp_folder,
}

result = [name for name, attempt in ATTEMPTS.items() if succeeds(attempt)]
