"""What one person's heavy work costs everyone else, and what a long conversation costs to open. Linux only.

The light user asks through the API, since the page's stream is paced and would hide a delay. The heavy one uses the
page, from a process of its own, at a low priority, as if on another machine.
"""

import asyncio
import contextlib
import gzip
import json
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
import urllib.parse
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from harness import CAUSETTE, GREETING, QUESTION, Model, Server, family, read_message, serving

SAMPLES = 300
PAUSE_SECONDS = 0.01
TOKEN = "the-token-of-the-light-user-of-the-benchmark"
SLOW = "SELECT count(*) FROM meteo a, meteo b WHERE hash(a.date, b.temperature_max) = 1"
GREEDY = "SELECT length(list(range)) FROM range(1000000000)"
THOUSAND_ROWS = "FROM meteo LIMIT 1000"
SEVEN_MEGABYTES = "SELECT range AS n, repeat(md5(range::VARCHAR), 220) AS texte FROM range(1000)"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=x"


@dataclass
class Person:
    """Someone whom a sign-in proxy names, with one connection for each request."""

    name: str
    port: int

    async def begin(
        self, path: str, body: bytes | None = None, kind: str = FORM, missing_bytes: int = 0
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nhost: 127.0.0.1\r\nx-user: {self.name}\r\n"
        head += f"content-type: {kind}\r\ncontent-length: {len(body or b'') + missing_bytes}\r\n\r\n"
        writer.write(head.encode() + (body or b""))
        await writer.drain()
        return reader, writer

    async def request(self, path: str, body: bytes | None = None) -> tuple[str, bytes]:
        reader, writer = await self.begin(path, body)
        with contextlib.closing(writer):
            head, content = await read_message(reader)
        if not re.match(r"http/1.1 [23]", head):
            raise RuntimeError(f"{path}: {head[:12]} {content[:200]!r}")
        return head, content

    async def submit(self, path: str, **fields: str) -> str:
        """Returns the page that the form leads to."""
        head, _ = await self.request(path, urllib.parse.urlencode(fields).encode())
        return head.partition("location: ")[2].partition("\r")[0]

    async def wait_for_turn(self, conversation: str) -> bytes:
        page = (await self.request(conversation))[1]
        stream = re.search(rb'data-stream="(/c/[^"]+)"', page)
        return (await self.request(stream[1].decode()))[1] if stream else page

    async def run_query(self, conversation: str, sql: str) -> bytes:
        return await self.wait_for_turn(await self.submit(f"{conversation}/query", sql=sql))

    async def converse(self, sql: str = "", count: int = 0) -> str:
        conversation = await self.submit("/ask", question=QUESTION)
        await self.wait_for_turn(conversation)
        for _ in range(count):
            await self.run_query(conversation, sql)
        return conversation


def file_part(content: bytes, is_whole: bool) -> bytes:
    start = b"--x\r\ncontent-disposition: form-data; name=file; filename=t.csv\r\n\r\n"
    return start + content + (b"\r\n--x--\r\n" if is_whole else b"")


async def for_ever(work: Callable[[], Awaitable[object]], at_once: int = 1) -> None:
    async def repeat() -> None:
        while True:
            await work()

    await asyncio.gather(*(repeat() for _ in range(at_once)))


async def repeat_query(person: Person, sql: str) -> None:
    conversation = await person.converse()
    await for_ever(lambda: person.run_query(conversation, sql))


@dataclass
class Conversations:
    short: str
    long: str
    large: str
    export: str


async def opens_long(person: Person, made: Conversations) -> None:
    await for_ever(lambda: person.request(made.long))


async def opens_large(person: Person, made: Conversations) -> None:
    await for_ever(lambda: person.request(made.large))


async def downloads_long(person: Person, made: Conversations) -> None:
    await for_ever(lambda: person.request(f"{made.long}/export"))


async def exports(person: Person, made: Conversations) -> None:
    await for_ever(lambda: person.request(made.export), 3)


async def slow_queries(person: Person, _: Conversations) -> None:
    await asyncio.gather(*(repeat_query(person, SLOW) for _ in range(16)))


async def greedy_query(person: Person, _: Conversations) -> None:
    await asyncio.gather(repeat_query(person, SLOW), repeat_query(person, GREEDY))


async def large_results(person: Person, _: Conversations) -> None:
    await repeat_query(person, SEVEN_MEGABYTES)


async def abandoned_uploads(person: Person, _: Conversations) -> None:
    body = file_part(gzip.compress(b"1,2\n" * 1_000_000) * 100, is_whole=True)

    async def abandon() -> None:
        _, writer = await person.begin("/data", body, MULTIPART)
        await asyncio.sleep(2)
        writer.close()

    await for_ever(abandon, 2)


async def stalled_uploads(person: Person, _: Conversations) -> None:
    body = file_part(b"a,b\n", is_whole=False)
    connections = [await person.begin("/data", body, MULTIPART, missing_bytes=1000) for _ in range(16)]
    await asyncio.gather(*(reader.read() for reader, _ in connections), asyncio.Event().wait())


Load = Callable[[Person, Conversations], Awaitable[None]]
LOADS: dict[str, Load] = {
    "Opens 500 turns of 1,000 rows, again and again": opens_long,
    "Opens 16 turns of 7 MB, again and again": opens_large,
    "Downloads the 500 turns as Markdown": downloads_long,
    "Three Excel exports of 100,000 rows": exports,
    "Sixteen slow queries": slow_queries,
    "A query that runs out of memory, beside a slow one": greedy_query,
    "One result of 7 MB after another": large_results,
    "Two large uploads, abandoned while they load": abandoned_uploads,
    "Sixteen stalled uploads": stalled_uploads,
}


def run_load(title: str, person: Person, made: Conversations) -> None:
    os.nice(19)

    async def run() -> None:
        await LOADS[title](person, made)

    asyncio.run(run())


async def percentiles(server: Server) -> tuple[float, float]:
    """The 95th percentiles of /healthz and of a light user's turn, in milliseconds."""
    checks, turns = [], []
    async with server.connect() as connection:
        connection.headers = f"authorization: Bearer {TOKEN}\r\n"
        for _ in range(SAMPLES):
            conversation = json.loads(await connection.request("/api/v1/conversations", {}))["id"]
            await asyncio.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            await connection.request("/healthz")
            checked = time.perf_counter()
            answer = await connection.request(f"/api/v1/conversations/{conversation}/turns", {"question": QUESTION})
            checks.append(checked - started)
            turns.append(time.perf_counter() - checked)
            if b"42,4" not in answer:
                raise RuntimeError(f"wrong answer: {answer[-300:]!r}")
    return statistics.quantiles(checks, n=20)[-1] * 1000, statistics.quantiles(turns, n=20)[-1] * 1000


def peak_megabytes(server: Server) -> float:
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in family(server.process.pid)]
    return sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) * 1024 / 1e6


async def cost_of_opening(start: Callable[[], contextlib.AbstractAsyncContextManager[Server]], path: str) -> str:
    """On a server that has just started: the median time to open it, and the peak of memory after an export too."""
    async with start() as server:
        person, seconds = Person("heavy", server.port), []
        for _ in range(21):
            started = time.perf_counter()
            await person.request(path)
            seconds.append(time.perf_counter() - started)
        await person.request(f"{path}/export")
        return f"{statistics.median(seconds) * 1000:.0f} ms | {peak_megabytes(server):.0f} MB"


async def cost_of_saved_questions(model_url: str, folder: str) -> str:
    """The processor time of « Bonjour », with 100,000 distinct values and 200 saved questions."""

    def name(number: int) -> str:
        return "Société " + "".join("abcdefghijklmnopqrstuvwxyz"[number * 7919 // 26**rank % 26] for rank in range(7))

    lines = [",".join(name(row * 20 + column) for column in range(20)) for row in range(5000)]
    data = Path(folder, "clients.csv")
    data.write_text("\n".join([",".join(f"client_{column}" for column in range(20)), *lines]))
    command = [CAUSETTE, "--listen", "127.0.0.1:{port}", "--state-dir", f"{folder}/saved", "--data", str(data)]
    async with serving([*command, "--base-url", model_url], {}) as server, server.connect() as connection:
        path = "/api/v1/conversations/" + json.loads(await connection.request("/api/v1/conversations", {}))["id"]
        turn = json.loads(await connection.request(f"{path}/queries", {"sql": "SELECT count(*) FROM clients"}))
        for number in range(200):
            question = f"Les ventes de {name(number)}x et de Dupont Frères pour Lyon, version {number} ?"
            await connection.request(f"{path}/turns/{turn['id']}/save", {"question": question})
        await asyncio.sleep(3)
        spent = []
        for _ in range(11):
            before = server.cpu_seconds()
            await connection.request(f"{path}/turns", {"question": GREETING})
            spent.append((server.cpu_seconds() - before) * 1000)
    return f"{spent[0]:.0f} ms the first time, then {statistics.mean(spent[1:]):.0f} ms"


async def main(wanted: list[str]) -> None:
    model_url = await Model().start()
    with tempfile.TemporaryDirectory() as folder:

        @contextlib.asynccontextmanager
        async def start() -> AsyncIterator[Server]:
            command = [CAUSETTE, "--listen", "127.0.0.1:{port}", "--state-dir", folder, "--base-url", model_url]
            command += ["--user-header", "x-user", "--rate-limit", "0", "--memory-limit", "500MB"]
            async with serving(command, {"CAUSETTE_API_TOKEN": TOKEN}, first_page="/healthz") as server:
                yield server

        async with start() as server:
            heavy = Person("heavy", server.port)
            link = re.search(rb'/c/[^"]+format=xlsx', await heavy.run_query(await heavy.converse(), "FROM meteo"))
            made = Conversations(
                short=await heavy.converse(THOUSAND_ROWS, 50),
                long=await heavy.converse(THOUSAND_ROWS, 500),
                large=await heavy.converse(SEVEN_MEGABYTES, 16),
                export=link[0].decode() if link else "",
            )

        print("| Conversation | Time to open | Peak memory |\n|---|---|---|")
        print(f"| 50 turns of 1,000 rows | {await cost_of_opening(start, made.short)} |")
        print(f"| 500 turns of 1,000 rows | {await cost_of_opening(start, made.long)} |")
        print(f"| 16 turns of 7 MB | {await cost_of_opening(start, made.large)} |")
        print(f"\n« Bonjour » with 200 saved questions: {await cost_of_saved_questions(model_url, folder)}\n")

        print("| Another person | /healthz | A light user's turn |\n|---|---|---|")
        for title in LOADS:
            if not all(word in title for word in wanted):
                continue
            async with start() as server:
                idle = await percentiles(server)
                arguments = (title, Person("heavy", server.port), made)
                process = multiprocessing.get_context("spawn").Process(target=run_load, args=arguments, daemon=True)
                process.start()
                await asyncio.sleep(2)
                busy = await percentiles(server)
                if not process.is_alive():
                    raise RuntimeError(f"the load has stopped: {title}")
                process.kill()
            cells = [f"{after:.1f} ms, {after / before:.1f} times" for before, after in zip(idle, busy, strict=True)]
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
