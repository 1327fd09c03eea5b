"""One tool of ``peer_tools.py`` on inputs of rising size, in a process that holds nothing else.

``python peer_process.py FOLDER TOOL`` reads the inputs from the folder, and leaves each one's
outcome there as soon as it has it. It needs Linux, for the peak memory.
"""

import pickle
import re
import sys
import time
from pathlib import Path

import peer_tools

INPUTS, OUTCOME = "inputs.pickle", "outcome_{}.pickle"


def peak_megabytes() -> float:
    """Return this program's own peak: ``getrusage`` would count that of its parent too."""
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def main(folder: str, name: str) -> None:
    tool, inputs = getattr(peer_tools, name), pickle.loads(Path(folder, INPUTS).read_bytes())
    # A first run loads the libraries and any compiled code.
    next(tool(*inputs[0]))
    for place, arguments in enumerate(inputs):
        start, answers = time.perf_counter(), tool(*arguments)
        first = next(answers)
        cost = first.attrs.get("cost", (time.perf_counter() - start, peak_megabytes()))
        Path(folder, OUTCOME.format(place)).write_bytes(pickle.dumps((cost, [first, *answers])))


if __name__ == "__main__":
    main(*sys.argv[1:])
