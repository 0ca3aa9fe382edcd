"""The `blockshift` command."""

import signal
import sys

from blockshift import _core


def main() -> int:
    """Runs the command line, and gives its exit status."""
    # Python's own handler would wait for the command to finish.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
