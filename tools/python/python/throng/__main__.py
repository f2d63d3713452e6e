"""The `throng` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the program on the command line, and gives its exit status."""
    # Python's own handler would only note Ctrl-C until the program had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["throng", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
