"""Mixing tables: their files, their making, and flames in arches against Cantera."""

import gzip
import re
import shlex
import subprocess
import sys
import unittest
import warnings
from pathlib import Path

from support import SOURCE, ProgramTest, skip

try:
    import cantera as ct
    import numpy as np
    import selvage
    import xarray as xr
    from scipy import stats
    from selvage.chemistry import (
        AIR,
        Coal,
        Gas,
        equilibrium_table,
        read_table,
        with_variance,
        write_table,
    )
except ImportError as error:
    skip(error)

METHANE_TABLE = SOURCE / "inputs/methane_air.mix.gz"
COAL_TABLE = SOURCE / "inputs/coal_air.mix.gz"
ANALYSIS = {"C": 0.717259, "H": 0.0506301, "O": 0.0789829, "N": 0.0140639, "S": 0.0282403}
SULPHUR = ("S", "S2", "SO", "SO2", "SO3", "SH", "H2S", "COS", "CS2")
SMALL = {"fractions": 9, "heat_losses": 3}


def gas_with_sulphur():
    species = ct.Species.list_from_file("gri30.yaml")
    others = ct.Species.list_from_file("nasa_gas.yaml")
    species += [each for each in others if each.name in SULPHUR]
    return ct.Solution(thermo="ideal-gas", species=species)


class Means(unittest.TestCase):
    NODES = np.linspace(0, 1, 401) ** 2
    MEANS = np.array([0, 1e-4, 0.055, 0.5, 0.97, 1])
    VARIANCES = np.array([0, 1e-6, 0.01, 0.4, 0.999, 1])

    def averaged(self, values, name="value"):
        table = xr.Dataset({name: ("f", values)}, {"f": self.NODES})
        return with_variance(table, self.VARIANCES, self.MEANS)[name].values

    def test_the_first_moments(self):
        mean = self.MEANS[:, None] + 0 * self.VARIANCES
        np.testing.assert_allclose(self.averaged(1 + 0 * self.NODES), 1, atol=1e-12)
        np.testing.assert_allclose(self.averaged(self.NODES), mean, atol=1e-12)
        variance = self.averaged(self.NODES**2) - mean**2
        np.testing.assert_allclose(variance, self.VARIANCES * mean * (1 - mean), atol=7e-6)

    def test_a_flame_sheet_and_its_limits(self):
        peak = self.NODES[100]

        def sheet(f):
            return np.minimum(f / peak, (1 - f) / (1 - peak))

        found = self.averaged(sheet(self.NODES))
        np.testing.assert_allclose(found[:, 0], sheet(self.MEANS), atol=1e-14)
        np.testing.assert_array_equal(found[:, -1], 0)
        pdf = stats.beta(0.055 * 99, 0.945 * 99)
        self.assertAlmostEqual(found[2, 2], pdf.expect(sheet, ub=peak) + pdf.expect(sheet, lb=peak))

    def test_volumes_are_averaged(self):
        found = self.averaged(1 / (1 + 6 * self.NODES), "density")
        np.testing.assert_allclose(found * (1 + 6 * self.MEANS[:, None]), 1, rtol=1e-12)


class Files(ProgramTest):
    def test_a_round_trip_with_each_number_of_axes(self):
        path, random = self.folder / "table.mix.gz", np.random.default_rng(1)
        for axes in (1, 2, 3):
            coords = {name: np.sort(random.random(n)) for name, n in [("a", 4), ("b", 2), ("c", 3)]}
            coords = dict(list(coords.items())[:axes])
            shape = [len(each) for each in coords.values()]
            columns = {name: (list(coords), random.random(shape), {"units": "K"}) for name in "xy"}
            table = xr.Dataset(columns, coords, {"TREF": 273.0, "comment": "Two\nlines"})
            write_table(table, path, digits=17)
            xr.testing.assert_identical(read_table(path), table)

    def test_a_first_axis_with_a_grid_for_each_slice(self):
        path = self.folder / "table.mix"
        path.write_text("#KEY c = 2\n2 f g 3 2 1 T K # Note\n0 1\n0 .5 1 1 2 3\n0 .25 1 4 5 6\n")
        table = read_table(path)
        np.testing.assert_array_equal(table["f"], [[0, 0], [0.5, 0.25], [1, 1]])
        np.testing.assert_array_equal(table["T"], [[1, 4], [2, 5], [3, 6]])
        self.assertEqual(table.attrs, {"c": 2, "comment": "Note"})
        write_table(table, path)
        xr.testing.assert_identical(read_table(path), table)

    def test_damage_is_named(self):
        path, packed = self.folder / "table.mix.gz", METHANE_TABLE.read_bytes()
        for content in (b"", packed[:999], gzip.decompress(packed)[:9999], b"1 f 2 1 T K 0 1 2 x"):
            path.write_bytes(content)
            with self.assertRaisesRegex(selvage.TableError, "table.mix.gz cannot be read"):
                read_table(path)

    def test_what_cannot_be_written(self):
        for name, values, nodes, words in [
            ("two words", [1, 2], [0, 1], "one word"),
            ("T", [1, np.nan], [0, 1], "finite"),
            ("T", [1, 2], [1, 0], "rises"),
        ]:
            with self.assertRaisesRegex(selvage.TableError, words):
                write_table(xr.Dataset({name: ("f", values)}, {"f": nodes}), self.folder / "t")


class Making(ProgramTest):
    def command(self, *arguments):
        program = Path(sys.executable).with_name("selvage-table")
        return subprocess.run(
            [program, *arguments], cwd=self.folder, capture_output=True, text=True
        )

    def check_elements(self, table, gas, fuel):
        """`fuel` has the mass fraction of each."""
        f = table[table["density"].dims[0]]
        gas.X = AIR
        for element, in_fuel in fuel.items():
            found = table["C(GR)"] * (element == "C") if "C(GR)" in table else 0
            for each in gas.species():
                share = each.composition.get(element, 0) * gas.atomic_weight(element)
                found = found + table[each.name] * share / each.molecular_weight
            wanted = f * in_fuel + (1 - f) * gas.elemental_mass_fraction(element)
            self.assertLess(abs(found - wanted).max(), 1e-6, element)

    def test_methane_keeps_its_elements_under_the_pdf_and_beyond_the_rich_limit(self):
        gas = ct.Solution("gri30.yaml")
        options = {"variances": 3, "species": gas.species_names, **SMALL}
        table = equilibrium_table(Gas("CH4"), Gas(AIR), **options)
        self.check_elements(table, gas, {"C": 12.011 / 16.043, "H": 4.032 / 16.043, "O": 0, "N": 0})
        self.assertAlmostEqual(table.attrs["FST1"], 0.05517, 5)

    def test_coal_keeps_its_elements_and_gives_its_heat(self):
        gas = gas_with_sulphur()
        coal = Coal({**ANALYSIS, "ASH": 0.110824}, heating_value=30.5052e6)
        fuel = {name: part / sum(ANALYSIS.values()) for name, part in ANALYSIS.items()}
        species = [*gas.species_names, "C(GR)"]
        options = {"species": species, "reference_temperature": 298, **SMALL}
        table = equilibrium_table(coal, Gas(AIR), **options)
        self.check_elements(table, gas, fuel)
        # Cooled stoichiometric gas has given the heating value, but for the water's latent heat.
        peak = table.sel(coal_gas_mix_frac=table.attrs["FST1"], heat_loss=1, method="nearest")
        heat = (peak["sensibleenthalpy"] + 2.442e6 * peak["H2O"]) / table.attrs["FST1"]
        self.assertAlmostEqual(float(heat) * sum(ANALYSIS.values()) / 30.5052e6, 1, 3)

    def test_graphite_forms_as_by_canteras_solver_for_two_phases(self):
        table = read_table(COAL_TABLE).sel(coal_gas_mix_frac=0.4, heat_loss=0.2, method="nearest")
        gas, graphite, f = (
            gas_with_sulphur(),
            ct.Solution("graphite.yaml"),
            table["coal_gas_mix_frac"].item(),
        )
        gas.Y = ANALYSIS
        fuel, gas.X = gas.Y, AIR
        gas.Y = f * fuel + (1 - f) * gas.Y
        both = ct.Mixture([(gas, 1 / gas.mean_molecular_weight), (graphite, 0)])
        both.T, both.P = table["temperature"].item(), ct.one_atm
        both.equilibrate("TP", solver="gibbs", max_steps=5000)
        self.assertGreater(table["C(GR)"], 0.1)
        self.assertAlmostEqual(table["C(GR)"].item(), 12.011 * both.phase_moles(1), 4)
        enthalpy = (
            both.phase_moles(0) * gas.enthalpy_mole + both.phase_moles(1) * graphite.enthalpy_mole
        )
        self.assertAlmostEqual(table["table_enthalpy"].item(), enthalpy, delta=200)

    def test_the_shipped_tables_are_physical(self):
        for path, pressure in ((METHANE_TABLE, 81000), (COAL_TABLE, 101325)):
            table = read_table(path)
            temperature = table["temperature"]
            np.testing.assert_allclose(temperature.sel(heat_loss=1), 273)
            self.assertLessEqual(temperature.diff("heat_loss").max(), 0)
            self.assertLessEqual(temperature.max(), 3500)
            lost = table["adiabaticenthalpy"] - table["table_enthalpy"]
            error = abs(lost - table["heat_loss"] * table["sensibleenthalpy"])
            self.assertLess(error.where(temperature < 3500).max(), 200)
            unmixed = table.isel(scalar_var=0, missing_dims="ignore")
            product = (
                unmixed["density"] * unmixed["temperature"] * unmixed["mixture_molecular_weight"]
            )
            np.testing.assert_allclose(product * ct.gas_constant, pressure, rtol=2e-5)

    def test_the_command_in_the_header_makes_the_shipped_table(self):
        shipped = read_table(METHANE_TABLE)
        _, *arguments = shlex.split(shipped.attrs["comment"].splitlines()[0])
        run = self.command(*arguments)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        xr.testing.assert_allclose(
            read_table(self.folder / METHANE_TABLE.name), shipped, 2e-5, 1e-7
        )

    def test_the_same_bytes_each_time(self):
        files = [self.folder / name for name in ("a.gz", "b.gz")]
        for file in files:
            write_table(equilibrium_table(Gas("CH4"), Gas(AIR), **SMALL), file)
        self.assertEqual(files[0].read_bytes(), files[1].read_bytes())
        self.assertEqual(files[0].read_bytes()[4:8], bytes(4))  # The time.

    def test_bad_input(self):
        def table(fuel="CH4", oxidiser=AIR, temperature=300, **options):
            return lambda: equilibrium_table(
                Gas(fuel, temperature), Gas(oxidiser), **SMALL | options
            )

        for attempt, words in [
            (table("CH5"), "has no 'CH5'"),
            (table("CH4:x"), "no list"),
            (table("CH4:-1"), "negative"),
            (table("N2"), "needs no oxygen"),
            (table(oxidiser="N2"), "no oxygen to spare"),
            (table(temperature=25), "Temperatures must"),
            (table(temperature=250), "no warmer than the reference"),
            (table(pressure=float("nan")), "pressure"),
            (table(mechanism="absent.yaml"), "cannot read 'absent.yaml'"),
            (table(rich_limit=0.05), "above the stoichiometric"),
            (table(species=["soot"]), "has no 'soot'"),
            (table(variances=1), "at least 2"),
            (lambda: Coal("C:0.5,H:0.1", 3e7), "adds up to 0.6"),
            (lambda: Coal("C:90,H:5,Cl:5", 3e7), "no 'Cl'"),
            (lambda: Coal("C:95,H:5"), "either"),
            (lambda: Coal("C:95,H:5", 30), "in J/kg"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(selvage.TableError, words):
                attempt()
        run = self.command("-o", "t.gz", "--fuel", "CH4", "--heating-value", "5e7")
        self.assertEqual(run.returncode, 2)
        self.assertRegex(run.stderr, "^selvage-table: error: .* need --coal")


class Flames(ProgramTest):
    """arches is given an enthalpy, and must find the state that Cantera's own solver does."""

    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.filterwarnings("ignore", ".*outside valid range")
        self.gas = gas_with_sulphur()
        self.input = (SOURCE / "tests/python/flame.ups").read_text().replace("../..", str(SOURCE))

    def box(self, *state):
        """The temperature and the density at a mixture fraction, an enthalpy and a variance."""
        (self.folder / "in.ups").write_text(self.input)
        path = "CFD/ARCHES/TransportEqns/Eqn[{}]/initialization/constant={:.17g}"
        changes = [path.format(n, value) for n, value in enumerate(state, 1)]
        self.simulate(changes, 1, "selvage", self.folder / "in.ups")
        run = selvage.open(self.folder / "out")
        return [float(run[name].isel(time=-1).mean()) for name in ("temperature", "density")]

    def stream(self, composition, temperature):
        self.gas.TPX = temperature, ct.one_atm, composition
        return np.append(self.gas.Y, self.gas.h)

    def burn(self, mixture, pressure, loss):
        """Leaves the gas in that state. The mixture is its mass fractions and its enthalpy."""
        gas, adiabatic = self.gas, mixture[-1]
        gas.TPY = 273, pressure, mixture[:-1]
        gas.equilibrate("TP")
        gas.HP = adiabatic - loss * (adiabatic - gas.h), pressure
        gas.equilibrate("HP")

    def methane(self, f, loss):
        """The enthalpy, the temperature and the volume."""
        gas, fuel, air = self.gas, self.stream("CH4:1", 286), self.stream(AIR, 290)
        cooled = self.stream("CH4:1", 273)
        limit = min(f, 0.110333)
        self.burn(limit * fuel + (1 - limit) * air, 81000, loss)
        if f > limit:
            share = (f - limit) / (1 - limit)
            mixed = share * (fuel - loss * (fuel - cooled)) + (1 - share) * np.append(gas.Y, gas.h)
            gas.HPY = mixed[-1], 81000, mixed[:-1]
        return np.array([gas.h, gas.T, gas.v])

    def check(self, found, temperature, volume, kelvins):
        if "-v" in sys.argv:
            print(
                f"{found[0]:.1f} K against {temperature:.1f} K; density x {found[1] * volume:.4f}"
            )
        self.assertAlmostEqual(found[0], temperature, delta=kelvins)
        self.assertAlmostEqual(found[1] * volume, 1, delta=0.03)

    def test_methane_adiabatic_and_cooled(self):
        stoichiometric = 0.0551664  # It is a node.
        enthalpy, *state = self.methane(stoichiometric, 0)
        self.check(self.box(stoichiometric, enthalpy, 0), *state, 0.05)
        for f, loss in [
            (0.02, 0),
            (0.054, 0),
            (0.08, 0),
            (0.3, 0),
            (0.05, 0.3),
            (0.04, -0.2),
            (0.15, 0.55),
        ]:
            with self.subTest(f=f, loss=loss):
                enthalpy, *state = self.methane(f, loss)
                self.check(self.box(f, enthalpy, 0), *state, 10)

    def test_methane_with_a_variance(self):
        quantiles = (np.arange(200) + 0.5) / 200
        for f, variance, loss in [(0.055, 0.005, 0), (0.055, 0.2, 0.3), (0.2, 0.1, 0.1)]:
            with self.subTest(f=f, variance=variance):
                size = 1 / variance - 1
                samples = stats.beta(f * size, (1 - f) * size).ppf(quantiles)
                enthalpy, *state = np.mean([self.methane(each, loss) for each in samples], axis=0)
                self.check(self.box(samples.mean(), enthalpy, variance), *state, 30)

    def test_coal_and_hot_air(self):
        tag = '<mixfrac_with_heatloss f_label="mixture_fraction" hl_label="heat_loss"/>'
        self.input = re.sub("<standard_eq.*", tag, self.input).replace("methane_air", "coal_air")
        self.gas.Y = ANALYSIS
        fuel = np.append(self.gas.Y, -485729)
        air = self.stream(AIR, 300)
        for f, loss in [(0.07, 0), (0.083, 0), (0.11, 0), (0.07, 0.53), (0, -11), (0.001, -5)]:
            with self.subTest(f=f, loss=loss):
                self.burn(f * fuel + (1 - f) * air, ct.one_atm, loss)
                self.check(self.box(f, self.gas.h), self.gas.T, self.gas.v, 5)


if __name__ == "__main__":
    unittest.main()
