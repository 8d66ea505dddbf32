#!python
"""The `ohmlens` command. It starts the package's program without importing the package."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("ohmlens")
assert package and package.origin
program = os.path.join(os.path.dirname(package.origin), "ohmlens")
os.environ["LD_ORIGIN_PATH"] = os.path.dirname(program)  # for a chroot without /proc
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it
os.execv(program, [program, *sys.argv[1:]])
