"""MAT files of versions 4 to 7.3, which pymatreader reads once they have been checked."""

from __future__ import annotations

from bjax.reading.formats.arrays import hdf5_nodes
from bjax.reading.formats.contents import Contents
from bjax.reading.formats.mat_tags import HEADER_BYTES, check_variables
from bjax.reading.formats.variables import from_variables

_VERSION_5 = {b"\0\1IM": "<", b"\1\0MI": ">"}
_VERSION_7_3 = (b"\0\2IM", b"\2\0MI")


def read_mat(path: str) -> Contents:
    """Its arrays, with those in structs and cells named as MATLAB would address them."""
    import pymatreader

    with open(path, "rb") as file:
        header = file.read(HEADER_BYTES)
    version = header[HEADER_BYTES - 4 :]
    if version in _VERSION_5:
        check_variables(path, _VERSION_5[version])
    elif version in _VERSION_7_3:
        import h5py

        with h5py.File(path, "r") as hdf5:
            hdf5_nodes(path, hdf5)
    elif 0 not in header[:4]:  # Version 4 has one there; SciPy would take this for 5, unchecked.
        raise ValueError("it has no MATLAB header")
    variables = pymatreader.read_mat(path)
    contents = from_variables({k: v for k, v in variables.items() if not k.startswith(("__", "#"))})
    if variables.keys() & {"__function_workspace__", "#subsystem#"}:
        contents.warnings.append("MATLAB objects such as tables cannot be read; save plain arrays")
    return contents
