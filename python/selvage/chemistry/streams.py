"""What burns, and in what."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from selvage.errors import TableError

AIR = "O2:0.21,N2:0.79"
STANDARD_TEMPERATURE = 298.15
GAS_CONSTANT = 8314.46261815324
ATOMIC_MASSES = {"C": 12.011, "H": 1.008, "O": 15.999, "N": 14.007, "S": 32.06}
# The enthalpies of formation of CO2, liquid water and SO2, in J per kmol of these atoms.
BURNT = {"C": -393.51e6, "H": -285.83e6 / 2, "S": -296.81e6}

Composition = str | Mapping[str, float]


def amounts(composition: Composition) -> dict[str, float]:
    """Of a mapping, of text such as "O2:0.21,N2:0.79", or of one name."""
    if isinstance(composition, str):
        parts = [part.partition(":") for part in composition.split(",")]
        try:
            found = {name.strip(): float(value) if colon else 1.0 for name, colon, value in parts}
        except ValueError:
            found = {}
        if len(found) < len(parts):
            raise TableError(f"'{composition}' is no list of different names, such as '{AIR}'.")
    else:
        found = dict(composition)
    if not all(0 <= value < math.inf for value in found.values()) or not any(found.values()):
        raise TableError(f"The amounts in '{composition}' must not be negative, or all zero.")
    return found


@dataclass(frozen=True)
class Gas:
    """Its composition is by volume, unless `by_mass`, and is scaled to a sum of 1."""

    composition: Composition
    temperature: float = STANDARD_TEMPERATURE
    by_mass: bool = False


@dataclass(frozen=True)
class Coal:
    """The gas that a coal becomes, without its ash and its moisture.

    The `analysis` has the mass fractions or percentages of C, H, O, N and S, and of any ASH and
    H2O. Give either the higher `heating_value`, in J per kg of that whole, or the
    `formation_enthalpy`, in J per kg of dry coal without ash.
    """

    analysis: Composition
    heating_value: float | None = None
    formation_enthalpy: float | None = None
    temperature: float = STANDARD_TEMPERATURE

    def __post_init__(self) -> None:
        parts = amounts(self.analysis)
        if unknown := parts.keys() - {*ATOMIC_MASSES, "ASH", "H2O"}:
            raise TableError(
                f"An analysis has C, H, O, N, S, ASH and H2O, but no '{min(unknown)}'."
            )
        total = sum(parts.values())
        if not (abs(total - 1) < 0.01 or abs(total - 100) < 1):
            raise TableError(f"The analysis adds up to {total:g}, and not to 1 or 100.")
        if not (parts.get("C") and parts.get("H")):
            raise TableError("The analysis needs C and H.")
        if (self.heating_value is None) == (self.formation_enthalpy is None):
            raise TableError("A coal needs either a heating value or an enthalpy of formation.")
        released = self.raw_coal_enthalpy - self._burnt_enthalpy
        if not 5e6 < released < 60e6:
            raise TableError(f"This coal would release {released:g} J/kg. Give its heat in J/kg.")

    @property
    def _combustible(self) -> float:
        parts = amounts(self.analysis)
        return sum(parts.get(element, 0) for element in ATOMIC_MASSES)

    @property
    def atoms(self) -> dict[str, float]:
        """In kmol per kg of dry coal without ash."""
        parts = amounts(self.analysis)
        return {
            element: parts.get(element, 0) / self._combustible / mass
            for element, mass in ATOMIC_MASSES.items()
        }

    @property
    def _burnt_enthalpy(self) -> float:
        return sum(self.atoms[element] * enthalpy for element, enthalpy in BURNT.items())

    @property
    def raw_coal_enthalpy(self) -> float:
        """The enthalpy of formation, as <ParticleProperties> takes it."""
        if self.formation_enthalpy is not None:
            return self.formation_enthalpy
        assert self.heating_value is not None
        share = self._combustible / sum(amounts(self.analysis).values())
        return self.heating_value / share + self._burnt_enthalpy

    @property
    def enthalpy(self) -> float:
        """At its temperature, by Merrick's heat capacity, as the particles have it."""

        def vibration(temperature: float) -> float:
            return 380 / math.expm1(380 / temperature) + 3600 / math.expm1(1800 / temperature)

        warmth = vibration(self.temperature) - vibration(STANDARD_TEMPERATURE)
        return self.raw_coal_enthalpy + GAS_CONSTANT * sum(self.atoms.values()) * warmth
