"""Reads the output of Selvage and Uintah, and runs studies of many simulations."""

from selvage.errors import OutputError, StudyError, TableError
from selvage.run import Run, open
from selvage.studies.analysis import convergence, sensitivity, surrogate
from selvage.studies.designs import Design, grid, sample
from selvage.studies.launchers import Local, Mpirun, Slurm
from selvage.studies.study import study

__all__ = [
    "Design",
    "Local",
    "Mpirun",
    "OutputError",
    "Run",
    "Slurm",
    "StudyError",
    "TableError",
    "convergence",
    "grid",
    "open",
    "sample",
    "sensitivity",
    "study",
    "surrogate",
]
