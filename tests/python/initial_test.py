"""<Initial> reads arrays as NumPy and h5py write them."""

import subprocess
import unittest

from support import PROGRAMS, ProgramTest, skip

try:
    import h5py
    import numpy as np
except ImportError as error:
    skip(error)

RANDOM = np.random.default_rng(1)
MEMORY = "tests/programs/memory.ups"  # 6 x 5 x 4 cells, periodic along x
BRIEFLY = ["DataArchiver/outputInitTimestep=true", "Time/max_Timesteps=1"]


class InitialArrays(ProgramTest):
    def start_from(self, files, ranks=1, changes=()):
        """`files` has the file of each field, which is in the working directory."""
        overrides = [*BRIEFLY, *changes]
        for n, (label, file) in enumerate(files.items(), 1):
            overrides += [f"Initial[{n}]/@label={label}", f"Initial[{n}]/@file={file}"]
        self.simulate(overrides, ranks, ups=MEMORY)

    def check(self, label, expected):
        command = [PROGRAMS / "probe", "extract", self.folder / "out", label, "--step", "0"]
        rows = [line.split(",") for line in subprocess.check_output(command, text=True).split()[1:]]
        parse = int if label == "visits" else float
        found = np.array([[parse(word) for word in row[3:]] for row in rows])
        wanted = np.array([expected[tuple(map(int, row[:3]))] for row in rows])
        np.testing.assert_array_equal(found.astype(wanted.dtype), wanted.reshape(found.shape))

    def save(self, label, array, version=None):
        with open(self.folder / f"{label}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)

    def check_saved(self, arrays, ranks=1, version=None, changes=()):
        for label, array in arrays.items():
            self.save(label, array, version)
        self.start_from({label: f"{label}.npy" for label in arrays}, ranks, changes)
        for label, array in arrays.items():
            self.check(label, array)

    def test_orders_types_and_versions(self):
        for order, real, whole, version, ranks in [
            ("C", "<f8", "<i8", (1, 0), 3),
            ("F", ">f8", ">i2", (2, 0), 3),
            ("F", "<f4", "u1", (3, 0), 1),
            ("C", ">f2", "?", (1, 0), 1),
        ]:
            with self.subTest(order=order, real=real):
                arrays = {
                    "flow": RANDOM.normal(size=(6, 5, 4, 3)).astype(real, order),
                    "visits": RANDOM.integers(-(2**62), 2**62, (6, 5, 4)).astype(whole, order),
                    "skin": RANDOM.integers(-9, 9, (7 if order == "C" else 6, 6, 5)).astype(">i4"),
                }
                self.check_saved(arrays, ranks, version)

    def test_a_grid_of_one_layer_takes_two_dimensions(self):
        flow, skin = RANDOM.normal(size=(6, 5, 3)), RANDOM.normal(size=(6, 6)).astype("f4")
        self.save("flow", flow)
        self.save("skin", skin)
        layer = ["Grid/Level/Box/resolution=[6,5,1]", "Grid/Level/Box/patches=[3,2,1]"]
        self.start_from({"flow": "flow.npy", "skin": "skin.npy"}, changes=layer)
        self.check("flow", flow[:, :, None])
        self.check("skin", np.stack([skin, skin], axis=2))

    def test_hdf5_datasets(self):
        flow, bed = RANDOM.normal(size=(6, 5, 4, 3)), RANDOM.normal(size=(6, 5, 4)).astype(">f4")
        visits = RANDOM.integers(-(2**62), 2**62, (6, 5, 4))
        with h5py.File(self.folder / "two.h5", "w") as file:
            file.create_dataset("flow", data=flow, chunks=(2, 2, 2, 3), compression="gzip")
            file["terrain/height"] = bed
        with h5py.File(self.folder / "one.h5", "w") as file:
            file["any/name"] = visits
        files = {"bed": "two.h5", "flow": "two.h5", "visits": "one.h5"}
        self.start_from(files, 2, ["Initial[1]/@dataset=/terrain/height"])
        for label, array in {"bed": bed, "flow": flow, "visits": visits}.items():
            self.check(label, array)


if __name__ == "__main__":
    unittest.main()
