"""The speed and the memory of the local model. Linux only. Usage: local.py [EARLIER_CAUSETTE]

Given the program of an earlier release, it measures that too, on SmolLM2, and prints the ratios.
"""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass, field
from typing import Any

from harness import CAUSETTE, ROOT, Server, serving

CONVERSATIONS = 12
PASSED_ON = ("CAUSETTE_ENGINE", "CAUSETTE_OLLAMA_INSTALLER", "HF_", "SSL_", "XDG_")


@dataclass
class Measures:
    first_answer: float = 0.0
    turns: list[float] = field(default_factory=list)
    megabytes: float = 0.0


def conversations() -> list[list[str]]:
    lines = (ROOT / "bench/questions/meteo-loose.jsonl").read_text().splitlines()[:CONVERSATIONS]
    return [[turn["question"] for turn in json.loads(line)["turns"]] for line in lines]


async def converse(server: Server, questions: list[str]) -> list[float]:
    """The seconds that each turn took."""
    seconds = []
    async with server.connect() as connection:
        conversation = json.loads(await connection.request("/api/v1/conversations", {}))["id"]
        for question in questions:
            started = time.perf_counter()
            reply = await connection.request(f"/api/v1/conversations/{conversation}/turns", {"question": question})
            if error := json.loads(reply)["error"]:
                print(f"{question}: {error['message']}", file=sys.stderr)
            seconds.append(time.perf_counter() - started)
    return seconds


async def measure(program: str, flags: list[str]) -> Measures:
    variables = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    measures = Measures()
    with tempfile.TemporaryDirectory() as state:
        command = [program, "--listen", "127.0.0.1:{port}", "--state-dir", state, *flags]
        # The first start fetches the model, and reads the prompt for the first time.
        async with serving(command, variables) as server:
            await converse(server, ["Combien de villes y a-t-il ?"])

        started = time.perf_counter()
        async with serving(command, variables) as server:
            await converse(server, ["Quelle a été la température maximale à Toulouse en 2023 ?"])
            measures.first_answer = time.perf_counter() - started
            for questions in conversations():
                measures.turns += await converse(server, questions)
                measures.megabytes = max(measures.megabytes, server.megabytes())
    return measures


async def token_rates() -> tuple[float, float]:
    """Tokens a second that the engine alone reads and writes, on a prompt that it has not seen."""
    cache = os.path.join(os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")), "causette/gguf")
    model = next(entry.path for entry in os.scandir(cache) if "SmolLM3" in entry.name and entry.is_file())
    pipe = asyncio.subprocess.PIPE
    engine = await asyncio.create_subprocess_exec(
        os.environ["CAUSETTE_ENGINE"], stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )
    assert engine.stdin and engine.stdout
    text = "Summarise this at length.\n\n" + (ROOT / "LICENSE").read_text()
    commands = [
        {"load": {"model": model, "context_tokens": 2048, "states": cache, "max_state_bytes": 0}},
        {"generate": {"messages": [{"role": "user", "content": text}], "max_tokens": 100, "temperature": 0}},
    ]
    engine.stdin.write("".join(json.dumps(command) + "\n" for command in commands).encode())
    event: dict[str, Any] = {}
    while "generated" not in event:
        event = json.loads(await engine.stdout.readline())
    engine.stdin.close()
    await engine.wait()
    counts = event["generated"]
    return 1000 * counts["prompt_tokens"] / counts["reading_ms"], 1000 * counts["written_tokens"] / counts["writing_ms"]


def report(name: str, measures: Measures) -> None:
    print(
        f"{name}: first answer after a restart {measures.first_answer:.1f} s, "
        f"median of {len(measures.turns)} turns {statistics.median(measures.turns):.1f} s, {measures.megabytes:.0f} MB"
    )


async def main() -> None:
    now = await measure(CAUSETTE, [])
    report("Causette", now)
    reading, writing = await token_rates()
    print(f"The engine reads {reading:.0f} tokens a second, and writes {writing:.1f}")
    for program in sys.argv[1:]:
        before = await measure(program, ["--model", "smollm2"])
        report("The earlier release", before)
        turn_ratio = statistics.median(before.turns) / statistics.median(now.turns)
        print(f"Ratios: first answer {before.first_answer / now.first_answer:.1f}, median turn {turn_ratio:.1f}")


if __name__ == "__main__":
    asyncio.run(main())
