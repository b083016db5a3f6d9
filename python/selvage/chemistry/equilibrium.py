"""The states of a mixture of two streams, by Cantera."""

import io
import math
from contextlib import redirect_stdout
from dataclasses import dataclass

import cantera as ct
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from selvage.chemistry.streams import Coal, Gas, amounts
from selvage.errors import TableError

GRAPHITE = "C(GR)"
# Those that coal needs, if the mechanism lacks them.
FURTHER_SPECIES = ("C", "S", "S2", "SH", "H2S", "SO", "SO2", "SO3", "COS", "CS2")
# The oxygen molecules that an atom needs to burn.
OXYGEN_DEMAND = {"C": 1, "H": 0.25, "S": 1, "O": -0.5}


@dataclass(frozen=True)
class State:
    fractions: NDArray[np.float64]  # Of the mass, by species.
    enthalpy: float
    temperature: float


def cause_of(error: Exception) -> str:
    """Cantera's message, without its frame."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip("* ")]
    return " ".join(lines[1:] or lines)


class Mixture:
    """An ideal gas at a fixed pressure. With coal it carries graphite, which takes no room."""

    def __init__(self, fuel: Gas | Coal, oxidiser: Gas, pressure: float, mechanism: str) -> None:
        try:
            species = ct.Solution(mechanism, transport_model=None).species()
        except ct.CanteraError as error:
            raise TableError(f"Cantera cannot read '{mechanism}': {cause_of(error)}") from error
        self.graphite = None
        if isinstance(fuel, Coal):
            lacking = set(FURTHER_SPECIES) - {each.name for each in species}
            known = ct.Species.list_from_file("nasa_gas.yaml")
            species += [each for each in known if each.name in lacking]
            self.graphite = ct.Solution("graphite.yaml")
        self.gas = ct.Solution(thermo="ideal-gas", species=species)
        self.mechanism, self.pressure = mechanism, pressure
        self.names = list(self.gas.species_names)
        self.masses = self.gas.molecular_weights
        self.in_gas = slice(self.gas.n_species)
        if self.graphite is not None:
            species += self.graphite.species()
            self.names.append(GRAPHITE)
            self.masses = np.append(self.masses, self.graphite.molecular_weights)
        demands = [
            sum(OXYGEN_DEMAND.get(atom, 0) * count for atom, count in each.composition.items())
            for each in species
        ]
        self.demands = np.array(demands) / self.masses  # In kmol/kg.
        self.oxidiser = self.stream(oxidiser)
        self.fuel = self.stream(fuel)

    def index(self, name: str) -> int:
        if name not in self.names:
            raise TableError(f"{self.mechanism} has no '{name}'. It has {', '.join(self.names)}.")
        return self.names.index(name)

    def stream(self, given: Gas | Coal) -> State:
        if isinstance(given, Coal):
            atoms = given.atoms
            parts = {GRAPHITE: atoms["C"], "S": atoms["S"]}
            parts |= {f"{element}2": atoms[element] / 2 for element in "HON"}
        else:
            parts = amounts(given.composition)
        fractions = np.zeros(len(self.names))
        for name, amount in parts.items():
            fractions[self.index(name)] = amount
        if isinstance(given, Coal) or not given.by_mass:
            fractions *= self.masses
        fractions /= fractions.sum()
        if isinstance(given, Coal):
            return State(fractions, given.enthalpy, given.temperature)
        return self.frozen(fractions, given.temperature)

    def stoichiometric_fraction(self) -> float:
        needed = float(self.demands @ self.fuel.fractions)
        offered = -float(self.demands @ self.oxidiser.fractions)
        if needed < 1e-9:
            raise TableError("The fuel needs no oxygen. Give one that burns.")
        if offered < 1e-9:
            raise TableError("The oxidiser has no oxygen to spare.")
        return offered / (offered + needed)

    def frozen(self, fractions: NDArray[np.float64], temperature: float) -> State:
        return State(fractions, self._thermal(fractions, temperature)[0], temperature)

    def heated(self, fractions: NDArray[np.float64], enthalpy: float) -> State:
        """Without reactions or graphite."""
        self.gas.TPY = 1000, self.pressure, fractions
        self.gas.HP = enthalpy, self.pressure
        return State(fractions, enthalpy, self.gas.T)

    def properties(self, state: State) -> tuple[float, float, float]:
        """The density, the kmol of gas in a kg, and the frozen specific heat."""
        moles = float((state.fractions / self.masses)[self.in_gas].sum())
        density = self.pressure / (ct.gas_constant * state.temperature * moles)
        return density, moles, self._thermal(state.fractions, state.temperature)[1]

    def _thermal(self, fractions: NDArray[np.float64], temperature: float) -> tuple[float, float]:
        self.gas.TPY = temperature, self.pressure, fractions[self.in_gas]
        both = np.array([self.gas.enthalpy_mass, self.gas.cp_mass])
        if self.graphite is not None:
            self.graphite.TP = temperature, self.pressure
            solid = np.array([self.graphite.enthalpy_mass, self.graphite.cp_mass])
            both += fractions[-1] * (solid - both)
        return both[0], both[1]

    def at_temperature(self, unburnt: NDArray[np.float64], temperature: float) -> State:
        """The equilibrium of those atoms."""
        try:
            with redirect_stdout(io.StringIO()):  # A solver that fails says so there too.
                if self.graphite is None or self.demands @ unburnt < 0:
                    fractions = self._without_graphite(self._gasified(unburnt), temperature)
                else:
                    fractions = self._with_graphite(unburnt, temperature)
        except ct.CanteraError as error:
            cause = cause_of(error)
            raise TableError(
                f"Cantera finds no equilibrium at {temperature:.0f} K: {cause}"
            ) from error
        return self.frozen(fractions, temperature)

    def _gasified(self, fractions: NDArray[np.float64]) -> NDArray[np.float64]:
        """With its graphite as carbon vapour."""
        result = fractions.copy()
        if self.graphite is not None:
            result[self.index("C")] += result[-1]
            result[-1] = 0
        return result

    def _without_graphite(
        self, fractions: NDArray[np.float64], temperature: float
    ) -> NDArray[np.float64]:
        self.gas.TPY = temperature, self.pressure, fractions[self.in_gas]
        self.gas.equilibrate("TP")
        result = fractions.copy()
        result[self.in_gas] = self.gas.Y * fractions[self.in_gas].sum()
        return result

    def _with_graphite(
        self, unburnt: NDArray[np.float64], temperature: float
    ) -> NDArray[np.float64]:
        """Finds how much leaves the gas saturated with carbon.

        Cantera's solvers for several phases fail now and then, or give negative amounts.
        """
        assert self.graphite is not None
        self.graphite.TP = temperature, self.pressure
        saturated, vapour = self.graphite.gibbs_mole, self.index("C")
        atoms = self._atomised(unburnt)

        def with_vapour(logarithm: float) -> NDArray[np.float64]:
            fractions = atoms.copy()
            fractions[vapour] *= math.exp(logarithm)
            fractions[-1] = atoms[vapour] - fractions[vapour]
            return self._without_graphite(fractions, temperature)

        def excess(logarithm: float) -> float:
            with_vapour(logarithm)
            return float(self.gas.chemical_potentials[vapour] - saturated)

        return with_vapour(0 if excess(0) <= 0 else brentq(excess, -25, 0, xtol=1e-9))

    def _atomised(self, fractions: NDArray[np.float64]) -> NDArray[np.float64]:
        result = self._gasified(fractions)
        for n in np.flatnonzero(result):
            atoms = self.gas.species(int(n)).composition
            if "C" in atoms:
                moles, result[n] = result[n] / self.masses[n], 0
                for element, count in atoms.items():
                    result[self.index(element)] += moles * count * self.masses[self.index(element)]
        return result

    def at_enthalpy(
        self, enthalpy: float, unburnt: NDArray[np.float64], cold: State, hot: State
    ) -> State:
        """Between two equilibria of those atoms. Beyond them it is the nearer one."""
        if not cold.enthalpy < enthalpy < hot.enthalpy:
            return cold if enthalpy <= cold.enthalpy else hot
        found = {cold.temperature: cold, hot.temperature: hot}

        def excess(temperature: float) -> float:
            if temperature not in found:
                found[temperature] = self.at_temperature(unburnt, temperature)
            return found[temperature].enthalpy - enthalpy

        temperature = brentq(excess, cold.temperature, hot.temperature, xtol=1e-4)
        return State(found[temperature].fractions, enthalpy, temperature)
