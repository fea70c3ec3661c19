#!/usr/bin/env python3
"""Runs Espalier and its peers in turn on the same pixels, and checks that their results agree.

A SET is a folder that holds images/ and masks/. This needs NumPy and OpenCV; CuPy on a GPU; and
scikit-learn and scikit-image for --forest. The status is 1 if a check fails.
docs/performance.md gives the methods.
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from peers import classic, pipeline, primitives, scaling
from peers.common import Espalier, Size, Table, read_image, tile

CLI = Path(__file__).resolve().parents[2] / "_build/src/cli/espalier-cli"
SECTIONS = {
    "primitives": [],
    "pipeline": ["PIPELINE", "IMAGE"],
    "classic": ["SET"],
    "scaling": ["PIPELINE", "SET"],
}


def parse_size(text: str) -> Size:
    if not (match := re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", text)):
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 640x480")
    return int(match[1]), int(match[2])


def parse_arguments() -> argparse.Namespace:
    usages = "; ".join(" ".join([name, *operands]) for name, operands in SECTIONS.items())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="+", metavar="SECTION", help=f"one or more of: {usages}")
    parser.add_argument("--cli", default=shlex.quote(str(CLI)), help="the command for espalier-cli")
    parser.add_argument("--device", default="cpu", metavar="gpu|cpu|N")
    parser.add_argument(
        "--size",
        type=parse_size,
        metavar="WxH",
        help="for primitives, in place of five sizes; a pipeline's image is mirrored out to it",
    )
    parser.add_argument(
        "--forest", type=Path, metavar="SET", help="train a forest on this set, for pipeline"
    )
    parser.add_argument("--turns", type=int, default=1, help="take the median of this many turns")
    parser.add_argument("--json", action="store_true", help="print JSON in place of Markdown")
    arguments = parser.parse_intermixed_args()
    if arguments.turns < 1:
        parser.error("--turns must be 1 or more")
    arguments.sections, words = [], arguments.words
    while words:
        name, *words = words
        if name not in SECTIONS or len(words) < len(SECTIONS[name]):
            parser.error(f"cannot run {name}; the sections are: {usages}")
        paths, words = [Path(w) for w in words[: len(SECTIONS[name])]], words[len(SECTIONS[name]) :]
        for path in paths:
            if not path.exists():
                parser.error(f"{path} does not exist")
        arguments.sections.append((name, paths))
    return arguments


def run_sections(espalier: Espalier, arguments: argparse.Namespace) -> Iterator[Table]:
    size, turns = arguments.size, arguments.turns
    for name, paths in arguments.sections:
        if name == "primitives":
            yield from primitives.run(espalier, [size] if size else primitives.SIZES, turns)
        elif name == "pipeline":
            pixels = tile(read_image(paths[1]), size) if size else read_image(paths[1])
            yield from pipeline.run(espalier, paths[0], pixels, arguments.forest, turns)
        elif name == "classic":
            yield classic.run(espalier, paths[0], turns)
        else:
            yield scaling.run(espalier, paths[0], paths[1], turns)


def main() -> None:
    arguments = parse_arguments()
    tables = []
    with tempfile.TemporaryDirectory() as scratch:
        espalier = Espalier(shlex.split(arguments.cli), arguments.device, Path(scratch))
        for table in run_sections(espalier, arguments):
            tables.append(table)
            if not arguments.json:
                print(table.to_markdown(), flush=True)
    if arguments.json:
        print(json.dumps([asdict(table) for table in tables], indent=2))
    sys.exit(any(table.failures for table in tables))


if __name__ == "__main__":
    main()
