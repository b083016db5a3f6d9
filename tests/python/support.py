"""What the Python tests share. tests/python/run says where the programs are."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ["SELVAGE_PROGRAMS"])

# The grid of positions.ups: an L, which lacks the cells from i = 4 and j = 2 on.
ORIGIN = (-1, 2, 0.5)
SPACING = (0.25, 0.5, 0.1)
LENGTHS = (2, 2, 0.3)
CELLS = {(i, j, k) for i in range(8) for j in range(4) for k in range(3) if i < 4 or j < 2}


def skip(reason):
    """Ends with the status that CTest takes for a skip, unless the test is required."""
    print(f"{reason}. tools/prepare-python installs what this test needs.")
    sys.exit(1 if os.environ.get("SELVAGE_REQUIRE_PYTHON") else 77)


class ProgramTest(unittest.TestCase):
    """Runs the programs in a temporary folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="selvage-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def simulate(self, overrides, ranks, program="probe", ups="tests/programs/positions.ups"):
        options = [word for override in overrides for word in ("--set", override)]
        options += ["--writers", "2"]  # So that some ranks write, and some send their rows.
        self.launch([SOURCE / ups, *options], ranks, program)

    def launch(self, arguments, ranks, program="probe"):
        command = [os.environ.get("MPIEXEC", "mpirun"), "-np", str(ranks)] if ranks > 1 else []
        command += [PROGRAMS / program, *arguments, "--threads", "1"]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(run.returncode, 0, run.stderr)
