"""The `engine` command, which `python -m puz` runs too."""

import signal
import sys

from ._puz import run_command


def main() -> None:
    # The command handles Ctrl-C itself, unless it was started with that signal ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    run_command(["engine", *sys.argv[1:]])


if __name__ == "__main__":
    main()
