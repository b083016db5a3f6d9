"""VTK's own reader, which is ParaView's, finds each value at the place where it belongs.

The fields of the component `positions` hold their own points' positions. So each must equal the
position that VTK works out from the file's geometry.
"""

import json
import unittest

from support import CELLS, ORIGIN, SPACING, ProgramTest, skip

try:
    import h5py
    import numpy as np
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkVersion
    from vtkmodules.vtkIOHDF import vtkHDFReader
except ImportError as error:
    skip(error)
if (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion()) < (9, 4):
    skip("This VTK is older than 9.4")


def read_blocks(file):
    reader = vtkHDFReader()
    reader.SetFileName(str(file))
    reader.Update()
    blocks = []
    iterator = reader.GetOutputDataObject(0).NewIterator()
    iterator.InitTraversal()
    while not iterator.IsDoneWithTraversal():
        blocks.append(iterator.GetCurrentDataObject())
        iterator.GoToNextItem()
    return blocks


def node_positions(block):
    return np.array([block.GetPoint(n) for n in range(block.GetNumberOfPoints())])


def cell_centres(block):
    bounds = np.array([block.GetCell(n).GetBounds() for n in range(block.GetNumberOfCells())])
    return bounds.reshape(-1, 3, 2).mean(axis=2)


def face_centres(block, axis):
    """Of the faces across `axis`, x fastest, from the nodes at their corners."""
    corners = node_positions(block).reshape(*reversed(block.GetDimensions()), 3)
    for other in {0, 1, 2} - {axis}:
        rows = np.moveaxis(corners, 2 - other, 0)
        corners = np.moveaxis((rows[1:] + rows[:-1]) / 2, 0, 2 - other)
    return corners.reshape(-1, 3)


class VtkReadsTheOutput(ProgramTest):
    def check(self, overrides, ranks, precision="float64"):
        self.simulate(overrides, ranks)
        self.precision = np.dtype(precision)
        series = json.loads((self.folder / "out/fields.vtkhdf.series").read_text())
        self.assertEqual([entry["time"] for entry in series["files"]], [0.5, 2])
        file = self.folder / "out" / series["files"][-1]["name"]
        blocks = read_blocks(file)
        self.assertGreaterEqual(len(blocks), max(ranks, 2))
        self.check_cover(blocks)
        for block in blocks:
            self.check_block(block, step=4)
        self.check_exact_faces(file, blocks)
        with h5py.File(file) as opened:
            is_compressed = opened["VTKHDF/Level0/CellData/ramp"].compression == "gzip"
        self.assertEqual(is_compressed, "DataArchiver/compression=gzip" in overrides)

    def check_equal(self, stored, expected):
        self.assertEqual(stored.dtype, self.precision)
        self.assertEqual(stored.shape, expected.shape)
        np.testing.assert_allclose(stored, expected, rtol=8 * np.finfo(self.precision).eps, atol=0)

    def check_cover(self, blocks):
        """Each cell of the input's domain is there once, and in its place."""
        centres = np.concatenate([cell_centres(block) for block in blocks])
        indices = (centres - ORIGIN) / SPACING - 0.5
        np.testing.assert_allclose(indices, indices.round(), rtol=0, atol=1e-12)
        self.assertCountEqual(map(tuple, indices.round().astype(int).tolist()), CELLS)

    def check_block(self, block, step):
        on_cells, centres = block.GetCellData(), cell_centres(block)
        # VTK is shown the mean of a cell's two faces, which is its centre here.
        for name in ("cells", "x_faces", "y_faces", "z_faces"):
            self.check_equal(vtk_to_numpy(on_cells.GetArray(name)), centres)
        self.check_equal(vtk_to_numpy(on_cells.GetArray("ramp")), centres @ (1, 2, 4) + step / 3)
        nodes = vtk_to_numpy(block.GetPointData().GetArray("nodes"))
        self.check_equal(nodes, node_positions(block))

    def check_exact_faces(self, file, blocks):
        """The faces themselves are outside VTK's groups, in the order of VTK's blocks."""
        with h5py.File(file) as opened:
            for axis, name in enumerate(("x_faces", "y_faces", "z_faces")):
                expected = np.concatenate([face_centres(block, axis) for block in blocks])
                self.check_equal(opened["Selvage/Level0/FaceData"][name][:], expected)

    def test_from_one_rank(self):
        self.check([], ranks=1)

    def test_from_several_ranks(self):
        self.check([], ranks=3)

    def test_compressed(self):
        self.check(["DataArchiver/compression=gzip"], ranks=3)

    def test_in_single_precision(self):
        self.check(["DataArchiver/outputDoubleAsFloat=true"], ranks=2, precision="float32")

    def test_compressed_in_single_precision(self):
        overrides = ["DataArchiver/compression=gzip", "DataArchiver/outputDoubleAsFloat=true"]
        self.check(overrides, ranks=1, precision="float32")


if __name__ == "__main__":
    unittest.main()
