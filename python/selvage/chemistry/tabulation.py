"""Tables of chemical equilibrium over the mixture fraction and the heat loss."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from selvage.chemistry.presumed_pdf import with_variance
from selvage.chemistry.streams import Coal, Gas
from selvage.errors import TableError

if TYPE_CHECKING:
    from selvage.chemistry.equilibrium import Mixture, State

# The limits of the usual fits of heat capacities, in K.
COLDEST, HOTTEST = 200.0, 3500.0
GAS_SPECIES = ("O2", "N2", "CO2", "H2O", "CO", "H2")
COAL_SPECIES = (*GAS_SPECIES, "CH4", "OH", "H", "O", "NO", "NH3", "HCN", "H2S", "SO2", "C(GR)")
UNITS = {
    "temperature": "K",
    "density": "kg/m3",
    "mixture_molecular_weight": "kmol/kg",
    "specificheat": "J/(kg*K)",
    "sensibleenthalpy": "J/kg",
    "adiabaticenthalpy": "J/kg",
    "table_enthalpy": "J/kg",
}
# The PDF is integrated over so many times as many intervals as the table has.
REFINEMENT = 3


def equilibrium_table(
    fuel: Gas | Coal,
    oxidiser: Gas,
    *,
    pressure: float = 101325.0,
    mechanism: str = "gri30.yaml",
    fractions: int = 61,
    variances: int | None = None,
    heat_losses: int = 11,
    least_heat_loss: float = -1.0,
    reference_temperature: float = 273.0,
    rich_limit: float | None = None,
    species: Sequence[str] | None = None,
) -> xr.Dataset:
    """A table for <mixfrac_with_heatloss>, or with `variances` for <standard_equilibrium>.

    `fractions`, `variances` and `heat_losses` count nodes from 0 to 1. Further ones reach down to
    `least_heat_loss`. A heat loss of 1 is the equilibrium at `reference_temperature`. Beyond the
    mixture fraction `rich_limit`, by default twice the stoichiometric one, a gaseous fuel mixes
    without reacting. `species` are those whose mass fractions are listed.
    """
    try:
        made_with = f"Cantera {version('cantera')}"
    except PackageNotFoundError as error:
        raise TableError("Making tables needs Cantera: pip install cantera") from error
    from selvage.chemistry.equilibrium import Mixture

    temperatures = (fuel.temperature, oxidiser.temperature, reference_temperature)
    is_coal = isinstance(fuel, Coal)
    for holds, message in [
        (0 < pressure < math.inf, "The pressure must be positive, in Pa"),
        (
            all(COLDEST <= each < HOTTEST for each in temperatures),
            f"Temperatures must be from {COLDEST:g} K to below {HOTTEST:g} K",
        ),
        (fractions >= 9, "A table needs at least 9 mixture fractions"),
        (heat_losses >= 2, "A table needs at least 2 heat losses"),
        (variances is None or variances >= 2, "A variance needs at least 2 nodes"),
        (-math.inf < least_heat_loss <= 0, "The least heat loss must be 0 or negative"),
        (rich_limit is None or not is_coal, "Coal gas has no rich limit"),
    ]:
        if not holds:
            raise TableError(message + ".")

    mixture = Mixture(fuel, oxidiser, pressure, mechanism)
    stoichiometric = mixture.stoichiometric_fraction()
    if rich_limit is None:
        rich_limit = 1.0 if is_coal else min(1.0, 2 * stoichiometric)
    peak, limit = rounded([stoichiometric, rich_limit])
    if not peak < limit <= 1:
        raise TableError(
            f"The rich limit must be above the stoichiometric {peak:g}, and at most 1."
        )
    if species is None:
        wanted = [mixture.names[n] for n in np.flatnonzero(mixture.fuel.fractions)]
        species = COAL_SPECIES if is_coal else [*wanted, *GAS_SPECIES]
        species = [name for name in species if name in mixture.names]
    listed = {name: mixture.index(name) for name in species}

    nodes = fraction_nodes(fractions, peak, limit)
    steps = np.linspace(0, fractions - 1, (fractions - 1) * (REFINEMENT if variances else 1) + 1)
    fine = np.interp(steps.round(9), np.arange(fractions), nodes)
    losses = heat_loss_nodes(heat_losses, least_heat_loss)
    with warnings.catch_warnings():
        # Some fits start at 300 K, but heat capacities hardly change below that.
        warnings.filterwarnings("ignore", ".*outside valid range")
        values = tabulate(
            mixture, fine, losses, limit, reference_temperature, list(listed.values())
        )
    dims = ("coal_gas_mix_frac" if is_coal else "mixture_fraction", "heat_loss")
    units = UNITS | dict.fromkeys(listed, "mass_frac")
    table = xr.Dataset(
        {name: (dims, values[..., n], {"units": units[name]}) for n, name in enumerate(units)},
        {dims[0]: fine, dims[1]: losses},
        {"TREF": reference_temperature, "FST1": stoichiometric, **fuel_constants(mixture, fuel)},
    )
    if variances:
        # The temperature of a flame falls with the root of the variance, and soon levels off.
        roots = np.expm1(np.linspace(0, 2, variances)) / math.expm1(2)
        table = with_variance(table, rounded(roots**2), nodes)
    for name in listed:
        # Traces are the solver's noise. Models may divide by a fraction, so none is 0.
        table[name].values = np.maximum(table[name].values.round(9), 1e-20)
    table.attrs["comment"] = (
        f"Equilibrium at {pressure:g} Pa up to a mixture fraction of {limit:g}, by {made_with} "
        f"with {mechanism}.\nFuel: {fuel}\nOxidiser: {oxidiser}\n"
        "mixture_molecular_weight is the reciprocal of that."
    )
    return table


def rounded(numbers: Sequence[float] | NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array([float(f"{number:.6g}") for number in numbers])


def fraction_nodes(count: int, peak: float, limit: float) -> NDArray[np.float64]:
    """They crowd at the stoichiometric `peak`, and at 0, where the density falls fastest.

    The peak and the rich limit, where the slopes jump, are among them.
    """
    scale = min(peak, 1 - peak)

    def rank(f: NDArray[np.float64]) -> NDArray[np.float64]:
        ranks = np.arcsinh((f - peak) / (0.15 * scale)) + 0.6 * np.log1p(f / (0.02 * scale)) + 2 * f
        return np.asarray(ranks)

    samples = np.append(0, np.geomspace(1e-4 * scale, 1, 4000))
    fixed = rank(np.unique([0, peak, limit, 1]))
    # Each part has one interval, and its share of the others.
    shares = (fixed - fixed[0]) / (fixed[-1] - fixed[0])
    places = np.round(shares * (count - len(fixed))) + np.arange(len(fixed))
    nodes = np.interp(np.interp(np.arange(count), places, fixed), rank(samples), samples)
    nodes[places.astype(int)] = np.unique([0, peak, limit, 1])
    return rounded(nodes)


def heat_loss_nodes(count: int, least: float) -> NDArray[np.float64]:
    """Even from 0 to 1. Gains grow by factors, since only cool gas has large ones."""
    step = 1 / (count - 1)
    gains = math.ceil(math.log1p(-0.5 * least / step) / math.log(1.5))
    negative = -2 * step * np.expm1(np.linspace(math.log1p(-0.5 * least / step), 0, gains + 1))
    return rounded(np.append(negative[:-1], np.linspace(0, 1, count)))


def fuel_constants(mixture: Mixture, fuel: Gas | Coal) -> dict[str, float]:
    """Those that a global reaction rate reads. As in Uintah, coal gas counts as methane there."""
    fractions = mixture.fuel.fractions
    if isinstance(fuel, Coal):
        burning, share, mass = np.full(len(fractions), True), 1.0, 16.0
        more = {"raw_coal_enthalpy": fuel.raw_coal_enthalpy}
    else:
        burning, more = mixture.demands > 0, {}
        share = fractions[burning].sum()
        mass = share / (fractions / mixture.masses)[burning].sum()
    oxygen = 31.998 * (fractions * mixture.demands)[burning].sum()
    return {"ST_fuel_O2_ratio": share / oxygen, "MW_r_fuel": mass, "MF_fuel": share, **more}


def tabulate(
    mixture: Mixture,
    nodes: NDArray[np.float64],
    losses: NDArray[np.float64],
    limit: float,
    reference: float,
    species: list[int],
) -> NDArray[np.float64]:
    """By mixture fraction, heat loss and column."""
    fuel, oxidiser = mixture.fuel, mixture.oxidiser
    cold_fuel, hot_fuel = (mixture.frozen(fuel.fractions, each) for each in (reference, HOTTEST))
    richest: list[State] = []
    rows = []
    for f in nodes:
        adiabatic = f * fuel.enthalpy + (1 - f) * oxidiser.enthalpy
        if f <= limit:
            atoms = f * fuel.fractions + (1 - f) * oxidiser.fractions
            states = richest = equilibria(mixture, atoms, adiabatic, losses, reference)
        else:
            # The fuel has the same heat loss as what it dilutes.
            share = (f - limit) / (1 - limit)
            added = fuel.enthalpy - losses * (fuel.enthalpy - cold_fuel.enthalpy)
            states = [
                mixture.heated(
                    share * fuel.fractions + (1 - share) * burnt.fractions,
                    share * min(enthalpy, hot_fuel.enthalpy) + (1 - share) * burnt.enthalpy,
                )
                for burnt, enthalpy in zip(richest, added, strict=True)
            ]
        sensible = adiabatic - states[-1].enthalpy
        if sensible < 1:
            raise TableError(
                f"At a mixture fraction of {f:g} the gas is no warmer than the reference "
                f"temperature of {reference:g} K. Lower that."
            )
        for state in states:
            thermal = [state.temperature, *mixture.properties(state)]
            rows.append([*thermal, sensible, adiabatic, state.enthalpy, *state.fractions[species]])
    return np.reshape(rows, (len(nodes), len(losses), -1))


def equilibria(
    mixture: Mixture,
    atoms: NDArray[np.float64],
    adiabatic: float,
    losses: NDArray[np.float64],
    reference: float,
) -> list[State]:
    """One for each heat loss. Gains end at the hottest temperature."""
    cold, hot = (mixture.at_temperature(atoms, each) for each in (reference, HOTTEST))
    if adiabatic > hot.enthalpy:
        raise TableError(f"The flame is hotter than {HOTTEST:g} K, where heat capacities end.")
    states = [cold]
    for loss in losses[-2::-1]:
        enthalpy = adiabatic - loss * (adiabatic - cold.enthalpy)
        states.append(mixture.at_enthalpy(enthalpy, atoms, states[-1], hot))
    return states[::-1]
