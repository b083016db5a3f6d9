"""The files of Uintah's classic tables, which docs/physics/arches-tables.md describes."""

import gzip
import math
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

import numpy as np
import xarray as xr

from selvage.errors import TableError


def read_table(path: str | PathLike[str]) -> xr.Dataset:
    """Its attributes are the #KEY constants and the `comment`.

    If the first axis has a grid for each node of the last, its dimension is NAME_node, and NAME is
    a coordinate of both.
    """
    try:
        content = Path(path).read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        text = content.decode("utf-8-sig", errors="replace")
        comment = re.compile(r"(?<!\S)#(.*)")
        table = parsed(comment.sub("", text).split())
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise TableError(f"{path} cannot be read as a classic table: {error}") from error
    remarks = []
    for line in comment.findall(text):
        if key := re.match(r"KEY\s*(\S+?)\s*=\s*(\S+)", line):
            with suppress(ValueError):
                table.attrs[key[1]] = float(key[2])
        else:
            remarks.append(line.strip())
    return table.assign_attrs(comment="\n".join(remarks))


def parsed(words: list[str]) -> xr.Dataset:
    place = 0

    def take(count: int) -> list[str]:
        nonlocal place
        place += count
        if count < 1 or place > len(words):
            raise ValueError("it is cut short, or one of its counts is wrong")
        return words[place - count : place]

    axes = take(int(take(1)[0]))
    sizes = [int(word) for word in take(len(axes))]
    names = take(int(take(1)[0]))
    units = take(len(names))
    coords: dict[str, object] = {
        axis: np.array(take(size), float)
        for axis, size in zip(axes[:0:-1], sizes[:0:-1], strict=True)
    }
    slices = sizes[-1] if len(axes) > 1 else 1
    numbers = np.array(take(len(names) * (slices * sizes[0] + math.prod(sizes))), float)
    blocks = numbers.reshape(len(names), slices, -1)
    grids, dims = blocks[0, :, : sizes[0]], list(axes)
    if (grids == grids[0]).all():
        coords[axes[0]] = grids[0]
    else:
        dims[0] += "_node"
        coords[axes[0]] = ((dims[0], dims[-1]), grids.T)
    variables = {
        name: (dims, block[:, sizes[0] :].reshape(sizes[::-1]).T, {"units": unit})
        for name, unit, block in zip(names, units, blocks, strict=True)
    }
    return xr.Dataset(variables, coords)


def write_table(table: xr.Dataset, path: str | PathLike[str], digits: int = 6) -> None:
    """The axes are the first variable's dimensions. The same table gives the same bytes."""

    def line(numbers: Iterable[float]) -> str:
        return " ".join(f"{number:.{digits}g}" for number in numbers)

    def grid(nodes: Iterable[float]) -> str:
        return " ".join(repr(float(node)) for node in nodes)

    if not table.data_vars or not 1 <= digits <= 17:
        raise TableError("A table needs a variable, and from 1 to 17 digits.")
    variables = list(table.data_vars.values())
    dims = [str(dim) for dim in variables[0].dims]
    axes = [dim if dim in table.coords else dim.removesuffix("_node") for dim in dims]
    names = [str(each.name) for each in variables]
    units = [each.attrs.get("units", "-") for each in variables]
    check(table, dims, axes, names + units)

    lines = [f"# {remark}" for remark in table.attrs.get("comment", "").splitlines()]
    lines += [
        f"#KEY {key}={value:.10g}"
        for key, value in table.attrs.items()
        if isinstance(value, int | float)
    ]
    lines += [str(len(axes)), " ".join(axes), " ".join(str(table.sizes[dim]) for dim in dims)]
    lines += [str(len(names)), " ".join(names), " ".join(units)]
    lines += [grid(table[axis].values) for axis in axes[:0:-1]]
    shape = (table.sizes[dims[-1]] if len(dims) > 1 else 1, -1, table.sizes[dims[0]])
    first = table[axes[0]].broadcast_like(variables[0]).transpose(*dims).values.T.reshape(shape)
    for variable in variables:
        values = variable.transpose(*dims).values.T.reshape(shape)
        for nodes, rows in zip(first, values, strict=True):
            lines += [grid(nodes[0]), *map(line, rows)]
    with Path(path).open("wb") as file, gzip.GzipFile("", "wb", 9, file, mtime=0) as packed:
        packed.write("\n".join([*lines, ""]).encode())


def check(table: xr.Dataset, dims: list[str], axes: list[str], words: list[str]) -> None:
    if not 1 <= len(dims) <= 3:
        raise TableError(f"A table has from 1 to 3 axes, and not {len(dims)}.")
    for word in axes + words:
        if not re.fullmatch(r"[^\s#]\S*", word):
            raise TableError(f"'{word}' must be one word, which does not start with #.")
    for dim, axis in zip(dims, axes, strict=True):
        if axis not in table.coords or not (table[axis].diff(dim).values >= 0).all():
            raise TableError(f"The axis '{axis}' needs a coordinate that rises.")
    for name, variable in table.data_vars.items():
        if set(variable.dims) != set(dims) or not np.isfinite(variable.values).all():
            raise TableError(f"'{name}' needs a finite value at each node of {', '.join(dims)}.")
