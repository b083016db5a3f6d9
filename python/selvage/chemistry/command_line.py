"""selvage-table: makes a mixing table for arches by chemical equilibrium."""

import argparse
import shlex
import sys
from pathlib import Path

from selvage.chemistry.classic import write_table
from selvage.chemistry.streams import AIR, STANDARD_TEMPERATURE, Coal, Gas
from selvage.chemistry.tabulation import equilibrium_table
from selvage.errors import TableError

# The options of equilibrium_table, with their types, placeholders and help.
OPTIONS = {
    "pressure": (float, "PA", "(default: 101325)"),
    "mechanism": (str, "FILE", "Cantera's, for its species (default: gri30.yaml)"),
    "fractions": (int, "COUNT", "of the mixture fraction's nodes (default: 61)"),
    "variances": (int, "COUNT", "adds an axis of so many variances, by a beta PDF"),
    "heat_losses": (int, "COUNT", "of the nodes from 0 to 1 (default: 11)"),
    "least_heat_loss": (float, "LOSS", "negative for a gain (default: -1)"),
    "reference_temperature": (float, "K", "that at a heat loss of 1 (default: 273)"),
    "rich_limit": (float, "FRACTION", "where equilibrium ends (default: twice the stoichiometric)"),
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="selvage-table", description=__doc__.partition(": ")[2])
    top.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.mix.gz")
    fuel = top.add_mutually_exclusive_group(required=True)
    fuel.add_argument("--fuel", metavar="SPECIES:AMOUNT,...", help="a gas, such as CH4")
    fuel.add_argument("--coal", metavar="C:AMOUNT,...", help="by mass: C, H, O, N, S, ASH and H2O")
    top.add_argument("--heating-value", type=float, metavar="J/KG", help="the coal's higher one")
    top.add_argument(
        "--formation-enthalpy", type=float, metavar="J/KG", help="of the dry coal without ash"
    )
    top.add_argument(
        "--oxidiser", default=AIR, metavar="SPECIES:AMOUNT,...", help=f"(default: {AIR})"
    )
    top.add_argument("--by-mass", action="store_true", help="the gases' amounts are not volumes")
    for stream in ("fuel", "oxidiser"):
        top.add_argument(
            f"--{stream}-temperature",
            type=float,
            default=STANDARD_TEMPERATURE,
            metavar="K",
            help="(default: %(default)s)",
        )
    for name, (kind, placeholder, text) in OPTIONS.items():
        top.add_argument("--" + name.replace("_", "-"), type=kind, metavar=placeholder, help=text)
    top.add_argument("--species", nargs="+", metavar="NAME", help="those to list")
    top.add_argument(
        "--digits", type=int, default=6, choices=range(3, 18), metavar="COUNT", help="(default: 6)"
    )
    top.add_argument("--note", metavar="TEXT", help="for the header, such as a source")
    return top


def fuel_of(asked: argparse.Namespace) -> Gas | Coal:
    heats = (asked.heating_value, asked.formation_enthalpy)
    if asked.coal is not None:
        return Coal(asked.coal, *heats, asked.fuel_temperature)
    if heats != (None, None):
        raise TableError("--heating-value and --formation-enthalpy need --coal.")
    return Gas(asked.fuel, asked.fuel_temperature, asked.by_mass)


def main() -> int:
    asked = parser().parse_args()
    options = {name: getattr(asked, name) for name in [*OPTIONS, "species"]}
    try:
        if not asked.output.parent.is_dir():
            raise TableError(f"There is no folder {asked.output.parent}.")
        table = equilibrium_table(
            fuel_of(asked),
            Gas(asked.oxidiser, asked.oxidiser_temperature, asked.by_mass),
            **{name: value for name, value in options.items() if value is not None},
        )
        # The command includes the note.
        command = shlex.join(["selvage-table", *sys.argv[1:]])
        table.attrs["comment"] = f"{command}\n{table.attrs['comment']}"
        write_table(table, asked.output, asked.digits)
    except (TableError, OSError) as error:
        print(f"selvage-table: error: {error}", file=sys.stderr)
        return 2
    adiabatic = table["temperature"].sel(heat_loss=0)
    print(
        f"{asked.output}: {' x '.join(f'{n} {axis}' for axis, n in table['density'].sizes.items())}"
    )
    print(f"stoichiometric mixture fraction: {table.attrs['FST1']:.6g}")
    print(f"highest adiabatic temperature: {float(adiabatic.max()):.1f} K")
    if asked.coal:
        print(f"raw_coal_enthalpy: {table.attrs['raw_coal_enthalpy']:.1f} J/kg")
    return 0
