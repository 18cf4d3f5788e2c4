"""The script that the program starts: PROGRAM gpu|no-gpu PLUGIN... fork|serve SOCKET.

With `serve` it is one worker. With `fork` it makes one for each pair of descriptors that it is sent.
"""

import gc
import importlib.util
import io
import json
import os
import socket
import struct
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn


def import_own_package() -> None:
    """This copy of it, whichever others are installed, and with its folder off the path."""
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    if callers := os.environ.pop("LOCKSTEP_IMPORT_PATH", None):  # a Python caller's sys.path
        sys.path[:] = callers.split(os.pathsep)
    spec = importlib.util.spec_from_file_location("lockstep", folder / "__init__.py")
    assert spec and spec.loader
    sys.modules["lockstep"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["lockstep"])


def fork_orphan() -> int:
    """Like os.fork, but the new process leads a group, and has become the program's child when this returns."""
    reading, writing = os.pipe()
    if between := os.fork():
        os.close(writing)
        os.waitpid(between, 0)
        with open(reading) as number:
            return int(number.read())
    between = os.getpid()
    if worker := os.fork():
        os.setpgid(worker, worker)
        os.write(writing, str(worker).encode())
        os._exit(0)
    os.close(reading)
    os.close(writing)
    while os.getppid() == between:
        time.sleep(0.0005)
    return 0


def fork_workers(program: socket.socket, serve: Callable[[int], NoReturn]) -> None:
    # The threads that importing starts are those of pools, whose libraries prepare for a fork.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning, "__main__")
    number = os.getpid()
    while True:
        program.sendall(struct.pack("i", number))
        request, channels, *_ = socket.recv_fds(program, 1 << 12, 1)
        _, outputs, *_ = socket.recv_fds(program, 1 << 12, 1)
        if not outputs:
            return
        if not (number := fork_orphan()):
            program.close()
            os.dup2(outputs[0], 1)
            os.dup2(outputs[0], 2)
            os.close(outputs[0])
            for setting in json.loads(request).get("request", "").split():
                os.environ.setdefault(*setting.split("=", 1))
            serve(channels[0])
        os.close(channels[0])
        os.close(outputs[0])


def main() -> None:
    os.environ["LOCKSTEP"], gpu, *plugins, mode, descriptor = sys.argv[1:]
    assert isinstance(sys.stdout, io.TextIOWrapper)
    sys.stdout.reconfigure(line_buffering=True)
    import_own_package()
    from lockstep import _native, _preload, _worker

    scripts = [Path(plugin).resolve() for plugin in plugins if plugin.endswith(".py")]
    _native.interface()
    _preload.preload(scripts, gpu == "gpu")
    if "OMP_WAIT_POLICY" in os.environ:  # or else each worker's OpenMP must read its own
        _native.engine()
    gc.freeze()

    def serve(channel: int) -> NoReturn:
        _worker.serve(channel, len(scripts) < len(plugins))

    if mode == "serve":
        serve(int(descriptor))
    fork_workers(socket.socket(fileno=int(descriptor)), serve)
    os._exit(0)


if __name__ == "__main__":
    main()
