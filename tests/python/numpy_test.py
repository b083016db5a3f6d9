"""The Python of docs/guide/inspecting.md runs as it is printed, and gives the run's values."""

import os
import re
import subprocess
import unittest

from support import CELLS, ORIGIN, PROGRAMS, SOURCE, SPACING, ProgramTest, skip

try:
    import h5py
    import hdf5plugin
    import numpy as np
except ImportError as error:
    skip(error)


class TheManualsPython(ProgramTest):
    def run_manual(self):
        """Runs its examples on the run that they name, and returns their variables."""
        self.simulate(["Time/max_Timesteps=100"], 2, "selvage", "inputs/poisson1.ups")
        manual = (SOURCE / "docs/guide/inspecting.md").read_text()
        variables = {}
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
            exec(example, variables)
        return variables

    def check_against_extract(self, phi):
        csv = subprocess.check_output([PROGRAMS / "selvage", "extract", "poisson1.uda", "phi"])
        *index, values = np.loadtxt(csv.splitlines(), delimiter=",", skiprows=1, unpack=True)
        np.testing.assert_array_equal(phi[tuple(np.array(index, int))], values)
        self.assertEqual(np.isfinite(phi).sum(), len(values))
        self.assertEqual(values.max(), 1)

    def check_positions(self, field, stagger):
        """`field` holds the positions of the points of the L, and NaN in its notch."""
        expected = np.full((*np.add((8, 4, 3), stagger), 3), np.nan)
        for cell in CELLS:
            for corner in np.ndindex(*(1 + step for step in stagger)):
                index = np.add(cell, corner)
                expected[tuple(index)] = ORIGIN + (index + np.subtract(1, stagger) / 2) * SPACING
        np.testing.assert_allclose(field, expected, rtol=1e-15)

    def test_examples(self):
        manual = self.run_manual()
        self.check_against_extract(manual["phi"])
        np.testing.assert_array_equal(manual["time"], np.arange(101))
        self.assertTrue(0 < manual["residual"][100] < manual["residual"][1])

        edges = "DataArchiver/save[6]/@label=y_edges"
        self.simulate(["DataArchiver/compression=gzip", edges], ranks=3)
        staggers = {"cells": (0, 0, 0), "nodes": (1, 1, 1), "x_faces": (1, 0, 0)}
        staggers |= {"y_faces": (0, 1, 0), "z_faces": (0, 0, 1), "y_edges": (1, 0, 1)}
        for name, stagger in staggers.items():
            with self.subTest(name):
                self.check_positions(manual["read_field"]("out/step_000004.vtkhdf", name), stagger)

    def test_blosc_opens_with_the_standard_plugin(self):
        read_field = self.run_manual()["read_field"]
        self.simulate(["DataArchiver/compression=blosc"], ranks=3)
        with h5py.File(self.folder / "out/step_000004.vtkhdf") as file:
            options = file["VTKHDF/Level0/CellData/cells"].id.get_create_plist()
            self.assertEqual(options.get_filter(0)[0], hdf5plugin.BLOSC_ID)
        self.check_positions(read_field("out/step_000004.vtkhdf", "cells"), (0, 0, 0))


if __name__ == "__main__":
    unittest.main()
