"""Time specs that users wrote beside a contestant's C++, on the same inputs, turn about.

tests/bench/run races [NAME...] [--seed N] [--export]

Each folder of races/ holds spec.puz, peer.cpp and input.py. Whole processes on one thread, wall clock, the best
of several runs. A ratio is engine / peer, so under 1 is faster. A wrong answer fails the run. No answer counts
as the whole time allowed, and anything under 20 ms as 20 ms.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Run, timed

INSTANT = 0.02


def race(folder: Path, options: argparse.Namespace) -> tuple[Run, Run]:
    with tempfile.TemporaryDirectory() as scratch:
        peer, source = Path(scratch) / "peer", Path(scratch) / "input"
        subprocess.run(["g++", "-O2", "-march=native", "-w", "-o", peer, folder / "peer.cpp"], check=True)
        source.write_bytes(subprocess.check_output([sys.executable, folder / "input.py", str(options.seed)]))
        engine = [options.engine, "run", str(folder / "spec.puz"), "--threads", "1", *shlex.split(options.args)]
        if options.export:
            program, engine = Path(scratch) / "main.cpp", [str(Path(scratch) / "exported")]
            program.write_bytes(subprocess.check_output([options.engine, "export", folder / "spec.puz"]))
            subprocess.run(["g++", "-O2", "-std=c++17", "-o", *engine, program], check=True)
        pairs = [
            [timed(command, source, options.seconds) for command in (engine, [str(peer)])] for _ in range(options.runs)
        ]
    for ours, theirs in pairs:
        if theirs.status != 0:
            sys.exit(f"{folder.name}: the peer failed; try another seed")
        if ours.status in (3, 124):
            ours.seconds = options.seconds
        elif ours.status != 0 or ours.lines != theirs.lines:
            sys.exit(f"{folder.name}: the engine's answer differs from the peer's {ours.errors.strip()[:200]}")
    ours, theirs = (min(side, key=lambda run: run.seconds) for side in zip(*pairs))
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--folder", type=Path, default=Path(__file__).resolve().parent / "races")
    parser.add_argument("--engine", default="target/release/engine")
    parser.add_argument("--args", default="", help="further arguments for the engine")
    parser.add_argument("--export", action="store_true", help="time the program that `engine export` writes")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--seconds", type=int, default=60, help="time allowed for one run")
    options = parser.parse_args()

    print(f"{'race':12} {'engine s':>9} {'peer s':>7} {'ratio':>6} {'engine MB':>10} {'peer MB':>8}")
    ratios, memories = [], []
    for name in options.names or sorted(spec.parent.name for spec in options.folder.glob("*/spec.puz")):
        ours, theirs = race(options.folder / name, options)
        ratios.append(max(ours.seconds, INSTANT) / max(theirs.seconds, INSTANT))
        memories.append(ours.megabytes / (theirs.megabytes + 16))
        print(
            f"{name:12} {ours.seconds:9.3f} {theirs.seconds:7.3f} {ratios[-1]:6.2f} {ours.megabytes:10.0f} {theirs.megabytes:8.0f}",
            flush=True,
        )
    print(
        f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}, worst memory {max(memories):.2f} times the peer's plus 16 MB"
    )


if __name__ == "__main__":
    main()
