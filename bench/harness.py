"""What the benchmarks share: a model that answers at once, a small HTTP client, and the cost of a process tree.

All of it is on bare sockets, since it shares the machine's cores with what it measures.
"""

import asyncio
import contextlib
import json
import os
import socket
import subprocess
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CAUSETTE = os.environ.get("CAUSETTE_BINARY", str(ROOT / "target/release/causette"))
QUESTION = "Quelle a été la température maximale à Toulouse en 2023 ?"
QUERY = "SELECT max(temperature_max) FROM meteo WHERE ville = 'Toulouse' AND year(date) = 2023"
ANSWER = "Il a fait 42,4 °C à Toulouse."
GREETING = "Bonjour"


async def read_message(reader: asyncio.StreamReader) -> tuple[str, bytes]:
    """The head and the body of a request or a reply."""
    head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
    if "transfer-encoding: chunked" not in head:
        length = head.partition("content-length: ")[2].partition("\r")[0]
        return head, await reader.readexactly(int(length or 0))
    body = b""
    while chunk := (await reader.readexactly(int(await reader.readline(), 16) + 2))[:-2]:
        body += chunk
    return head, body


class Model:
    """Calls run_sql, then answers, unless it is greeted. With a pause, the answer comes word by word."""

    def __init__(self) -> None:
        self.pause = 0.0
        self.streaming = 0
        self.most_streaming = 0

    async def start(self) -> str:
        server = await asyncio.start_server(self.serve, "127.0.0.1", 0, backlog=1024)
        return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                head, body = await read_message(reader)
                if head.startswith("post"):
                    await self.reply(json.loads(body), writer)
                else:
                    writer.write(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n")
        writer.close()

    async def reply(self, request: dict[str, Any], writer: asyncio.StreamWriter) -> None:
        last = request["messages"][-1]
        is_greeting = str(last["content"]).startswith(GREETING)
        has_result = is_greeting or last["role"] == "tool"
        answer = GREETING if is_greeting else ANSWER
        function = {"name": "run_sql", "arguments": json.dumps({"sql": QUERY})}
        call = {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}
        usage = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}
        if request.get("stream"):
            deltas: list[Any] = [{"content": word + " "} for word in answer.split()] if has_result else [call]
            events = [{"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]} for delta in deltas]
            events.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
            texts = [*map(json.dumps, events), json.dumps({"choices": [], "usage": usage}), "[DONE]"]
            kind, parts = "text/event-stream", [f"data: {text}\n\n".encode() for text in texts]
        else:
            message = {"role": "assistant", **({"content": answer} if has_result else call)}
            reply = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}
            kind, parts = "application/json", [json.dumps(reply).encode()]
        head = f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {sum(map(len, parts))}\r\n\r\n".encode()
        if not (self.pause and has_result):
            writer.write(head + b"".join(parts))
            return
        self.streaming += 1
        self.most_streaming = max(self.most_streaming, self.streaming)
        for part in [head, *parts]:
            writer.write(part)
            await asyncio.sleep(self.pause)
        self.streaming -= 1


@dataclass
class Connection:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    headers: str = ""

    async def request(self, path: str, body: object = None, accept: str = "*/*") -> bytes:
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nhost: 127.0.0.1\r\naccept: {accept}\r\n"
        head += f"{self.headers}content-type: application/json\r\ncontent-length: {len(content)}\r\n\r\n"
        self.writer.write(head.encode() + content)
        status, reply = await read_message(self.reader)
        if not status.startswith("http/1.1 200"):
            raise RuntimeError(f"{path}: {status[:12]} {reply[:200]!r}")
        return reply


@dataclass
class Server:
    process: asyncio.subprocess.Process
    port: int
    seconds_to_start: float = 0.0

    @contextlib.asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        connection = Connection(*await asyncio.open_connection("127.0.0.1", self.port))
        try:
            yield connection
        finally:
            connection.writer.close()

    def megabytes(self) -> float:
        """PSS, children included."""
        rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in family(self.process.pid)]
        return sum(int(rollup.split("Pss:")[1].split()[0]) for rollup in rollups) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in family(self.process.pid)]
        return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def family(pid: int) -> list[int]:
    children: list[str] = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            children += (thread / "children").read_text().split()
    return [pid, *(descendant for child in children for descendant in family(int(child)))]


@contextlib.asynccontextmanager
async def serving(command: list[str], variables: dict[str, str], first_page: str = "/") -> AsyncIterator[Server]:
    """Runs a command, in which `{port}` stands for a free port, from its first page on."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [argument.replace("{port}", str(port)) for argument in command]
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **variables}
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(*arguments, env=environment, cwd="/", stdout=subprocess.DEVNULL)
    server = Server(process, port)
    try:
        while not server.seconds_to_start:
            if server.process.returncode is not None:
                raise RuntimeError(f"{command[0]} did not start")
            with contextlib.suppress(ConnectionError):
                async with server.connect() as connection:
                    await connection.request(first_page)
                server.seconds_to_start = time.perf_counter() - started
            await asyncio.sleep(0.005)
        yield server
    finally:
        server.process.kill()
        await server.process.wait()
