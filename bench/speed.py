"""Causette beside the yardstick, then Causette under load. Linux only. Usage: speed.py YARDSTICK_PYTHON"""

import asyncio
import contextlib
import json
import resource
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable

from harness import CAUSETTE, QUESTION, ROOT, Connection, Model, Server, serving

RUNS = 3
AT_ONCE = 32
TURNS_IN_A_CONVERSATION = 5

Ask = Callable[[], Awaitable[bytes]]
Converse = Callable[[Connection], Awaitable[Ask]]


async def with_causette(connection: Connection) -> Ask:
    conversation = json.loads(await connection.request("/api/v1/conversations", {}))["id"]
    path = f"/api/v1/conversations/{conversation}/turns"
    return lambda: connection.request(path, {"question": QUESTION}, "text/event-stream")


async def with_yardstick(connection: Connection) -> Ask:
    functions = json.loads(await connection.request("/config"))["dependencies"]
    index = next(function["id"] for function in functions if function["api_name"] == "chat")
    session = uuid.uuid4().hex

    async def ask() -> bytes:
        call = {"data": [QUESTION, []], "fn_index": index, "session_hash": session}
        await connection.request("/gradio_api/queue/join", call)
        # Gradio holds the stream open after the answer, which is no part of the turn.
        reader, writer = await asyncio.open_connection(*connection.writer.get_extra_info("peername"))
        writer.write(f"GET /gradio_api/queue/data?session_hash={session} HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n".encode())
        while (line := await reader.readline()) and b"process_completed" not in line:
            pass
        writer.close()
        return line

    return ask


async def turns(server: Server, converse: Converse, count: int, at_once: int = 1) -> list[float]:
    """The seconds that each turn took. A wrong answer stops the benchmark."""
    seconds: list[float] = []

    async def person() -> None:
        async with server.connect() as connection:
            for number in range(count // at_once):
                if number % TURNS_IN_A_CONVERSATION == 0:
                    ask = await converse(connection)
                started = time.perf_counter()
                reply = await ask()
                seconds.append(time.perf_counter() - started)
                if b"42,4" not in reply or b'"verified":false' in reply:
                    raise RuntimeError(f"wrong answer: {reply[-300:]!r}")

    await asyncio.gather(*(person() for _ in range(at_once)))
    return seconds


async def cpu_a_turn(server: Server, converse: Converse, count: int) -> float:
    before = server.cpu_seconds()
    done = await turns(server, converse, count, AT_ONCE)
    return 1000 * (server.cpu_seconds() - before) / len(done)


async def one_turn(server: Server, converse: Converse, count: int) -> float:
    return 1000 * statistics.median(await turns(server, converse, count))


async def costs(server: Server, converse: Converse) -> dict[str, float]:
    await turns(server, converse, 30)
    turn, cpu = await one_turn(server, converse, 100), await cpu_a_turn(server, converse, 320)
    return {
        "Start to first page (s)": server.seconds_to_start,
        "Memory after 450 turns (MB)": server.megabytes(),
        "One turn (ms)": turn,
        "CPU a turn, 32 at once (ms)": cpu,
    }


@contextlib.asynccontextmanager
async def causette(model_url: str) -> AsyncIterator[Server]:
    with tempfile.TemporaryDirectory() as state:
        flags = ["--listen", "127.0.0.1:{port}", "--state-dir", state, "--base-url", model_url, "--model", "mock"]
        async with serving([CAUSETTE, *flags], {}) as server:
            yield server


async def side_by_side(model_url: str, python: str) -> None:
    yardstick = [python, str(ROOT / "bench/yardstick/app.py"), str(ROOT / "data/meteo.parquet"), "{port}"]
    variables = {"OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "none", "MODEL": "mock"}
    theirs, ours = [], []
    for _ in range(RUNS):
        async with serving(yardstick, variables) as server:
            theirs.append(await costs(server, with_yardstick))
        async with causette(model_url) as server:
            ours.append(await costs(server, with_causette))
    print("| | Yardstick | Causette | Ratio |\n|---|---|---|---|")
    for name in ours[0]:
        their, our = (statistics.median(run[name] for run in runs) for runs in (theirs, ours))
        print(f"| {name} | {their:.3g} | {our:.3g} | {their / our:.1f} |")


async def under_load(model: Model, model_url: str) -> None:
    async with causette(model_url) as server:
        model.pause = 1
        await turns(server, with_causette, 500, 500)
        model.pause = 0
        print(f"500 conversations, {model.most_streaming} streaming at once: no error, {server.megabytes():.0f} MB")

    async with causette(model_url) as server:
        for tenth in range(1, 11):
            await turns(server, with_causette, 1000, 20)
            print(f"After {tenth * 1000} turns: {server.megabytes():.0f} MB")

    async def stored_query(connection: Connection) -> Ask:
        conversation = json.loads(await connection.request("/api/v1/conversations", {}))["id"]
        given = {"question": QUESTION, "sql": "SELECT '42,4'"}
        return lambda: connection.request(f"/api/v1/conversations/{conversation}/queries", given)

    async with causette(model_url) as empty, causette(model_url) as full:
        await turns(full, stored_query, 100_000, 20)
        rounds: dict[str, list[tuple[float, float]]] = {"an empty store": [], "100,000 turns stored": []}
        # In alternation, because the machine's own speed drifts.
        for _ in range(7):
            for server, costs_so_far in zip((empty, full), rounds.values(), strict=True):
                turn = await one_turn(server, with_causette, 100)
                costs_so_far.append((turn, await cpu_a_turn(server, with_causette, 160)))
        for name, measured in rounds.items():
            turn, cpu = map(statistics.median, zip(*measured, strict=True))
            print(f"From {name}: one turn {turn:.1f} ms, CPU a turn {cpu:.1f} ms")


async def main(yardstick_python: str) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    model = Model()
    model_url = await model.start()
    await side_by_side(model_url, yardstick_python)
    await under_load(model, model_url)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
