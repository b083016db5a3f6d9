"""Makes, writes and reads the mixing tables of arches. Making them needs Cantera."""

from selvage.chemistry.classic import read_table, write_table
from selvage.chemistry.presumed_pdf import with_variance
from selvage.chemistry.streams import AIR, Coal, Gas
from selvage.chemistry.tabulation import equilibrium_table

__all__ = ["AIR", "Coal", "Gas", "equilibrium_table", "read_table", "with_variance", "write_table"]
