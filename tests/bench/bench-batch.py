#!/usr/bin/env python3
"""Times `espalier-cli run` on 500 and on 5,000 of the demo's lawns, and gives its peak memory."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    mebibytes: float


def measure(command: list[str], folder: Path) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        began = time.monotonic()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - began
        if status != 0:
            log.seek(0)
            raise SystemExit(log.read())
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def make_inputs(folder: Path, count: int) -> None:
    lawns = sorted((folder / "lawn" / "images").glob("*.png"))
    (folder / str(count)).mkdir()
    for index in range(count):
        os.link(lawns[index % len(lawns)], folder / str(count) / f"{index:06}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path, help="the path of espalier-cli")
    parser.add_argument("--counts", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    cli = str(arguments.cli.resolve())

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure([cli, "demo", "lawn"], folder)
        measure([cli, "evolve", "lawn/images", "lawn/masks", "--stages=4", "-o", "p"], folder)
        run = [cli, "run", "p", "--objects", "--json", "-o", "out"]
        measure([*run, "lawn/images"], folder)  # builds the kernels
        print("images  seconds  user+sys  peak MiB")
        for count in arguments.counts:
            make_inputs(folder, count)
            costs = []
            for _ in range(arguments.repeats):
                shutil.rmtree(folder / "out")
                costs.append(measure([*run, str(count)], folder))
            seconds, processor, peak = (statistics.median(column) for column in zip(*costs))
            print(f"{count:6}  {seconds:7.2f}  {processor:8.2f}  {peak:8.1f}", flush=True)


if __name__ == "__main__":
    main()
