"""For pvpython: opens what write-outputs has left in a folder, as a user of ParaView does."""

import math
import sys
import unittest
from pathlib import Path

from paraview import simple

FOLDER = Path(sys.argv.pop(1))


class ParaViewOpens(unittest.TestCase):
    def at_the_end(self, series):
        """The arrays that ParaView offers are those of the first file."""
        source = simple.OpenDataFile(str(FOLDER / f"{series}.vtkhdf.series"))
        source.UpdatePipeline(source.TimestepValues[0])
        self.time = source.TimestepValues[-1]
        self.assertGreater(self.time, 0)
        source.UpdatePipeline(self.time)
        return source

    def check_range(self, array):
        least, largest = array.GetRange()
        self.assertTrue(math.isfinite(largest) and least < largest, (least, largest))

    def test_a_field_that_step_0_lacks(self):
        self.check_range(self.at_the_end("image/fields").CellData["pressure"])

    def test_surface_currents(self):
        source = simple.OpenDataFile(str(FOLDER / "radar" / "currents_000001.vtp"))
        source.UpdatePipeline()
        self.check_range(source.CellData["V_magnitude"])

    def test_nodes(self):
        self.assertEqual(self.at_the_end("nodes/fields").PointData["phi"].GetRange(), (0, 1))

    def test_several_boxes(self):
        self.check_range(self.at_the_end("boxes/fields").CellData["density"])

    def test_levels(self):
        source = self.at_the_end("levels/fields")
        self.check_range(source.CellData["pressure"])
        self.assertGreater(source.GetDataInformation().GetNumberOfCells(), 16**3)

    def test_a_moving_mesh(self):
        source = self.at_the_end("mesh/mesh")
        self.assertGreater(len(source.CellData), 0)
        self.check_range(source.CellData[0])

    def test_threshold_on_particles(self):
        source = self.at_the_end("particles/particles_p_0")
        least, largest = source.PointData["p.x_0"].GetRange(0)
        some = simple.Threshold(source, Scalars=["POINTS", "p.x_0"])
        some.ComponentMode, some.SelectedComponent = "Selected", 0
        some.LowerThreshold, some.UpperThreshold = least, (least + largest) / 2
        some.UpdatePipeline(self.time)
        kept, every = (each.GetDataInformation().GetNumberOfPoints() for each in (some, source))
        self.assertTrue(0.3 * every < kept < 0.7 * every, (kept, every))


if __name__ == "__main__":
    unittest.main()
