"""Loads 100 MB, then 1 GB, of CSV with Causette and with DuckDB's own reader. Usage: loading.py YARDSTICK_PYTHON"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import CAUSETTE, family

RUNS = 3
ROWS_A_MEGABYTE = 14_400
ROWS = """SELECT range AS id, DATE '2015-01-01' + (hash(range) % 3650)::INTEGER AS jour,
    'Client ' || hash(range, 1) % 50000 AS client, ['Nord', 'Sud-Ouest', 'Île-de-France'][1 + range % 3] AS region,
    ['Thé vert', 'Café moulu', 'Miel', 'Crème de marrons'][1 + (hash(range, 2) % 4)::INTEGER] AS produit,
    hash(range, 3) % 120 AS quantite, (hash(range, 4) % 200000) / 100 AS montant,
    (hash(range, 5) % 10000) / 100 AS remise
    FROM range({count})"""
DUCKDB = "import duckdb, sys; duckdb.execute('SET enable_progress_bar = false'); duckdb.execute(sys.argv[1])"


def cost(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak of resident megabytes, children included."""
    started, peaks = time.perf_counter(), {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                for pid in family(process.pid):
                    for peak in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                        peaks[pid] = int(peak) * 1024 / 1e6
            except OSError:
                pass  # It has just ended.
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command[0]} failed")
    return time.perf_counter() - started, sum(peaks.values())


def main(python: str) -> None:
    print("| File | DuckDB | Causette |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "ventes.csv")
        for megabytes in (100, 1000):
            write = f"COPY ({ROWS.format(count=megabytes * ROWS_A_MEGABYTE)}) TO '{file}'"
            subprocess.run([python, "-c", DUCKDB, write], check=True)
            theirs = [python, "-c", DUCKDB, f"CREATE TABLE t AS FROM '{file}'"]
            cells = []
            for command in (theirs, [CAUSETTE, "schema", "--data", str(file)]):
                seconds, memory = map(statistics.median, zip(*(cost(command) for _ in range(RUNS)), strict=True))
                cells.append(f"{seconds:.1f} s, {memory:.0f} MB")
            print(f"| {file.stat().st_size / 1e6:.0f} MB | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1])
