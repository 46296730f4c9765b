"""What each input holds, decoded with NumPy and h5py alone: {step: {field: array}}."""

import gzip
import struct
from collections import defaultdict

import numpy as np

SPEED_OF_LIGHT = 299792458.0
ELECTRON_MASS = 9.1093837139e-31
PROTON_MASS = 1.67262192595e-27


def kinetic_energy(*u):
    squared = sum(np.square(component, dtype="f8") for component in u)
    return squared / (1 + np.sqrt(1 + squared))


def joined(parts_by_step):
    return {
        step: {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for step, parts in parts_by_step.items()
    }


def vpic(folder):
    layout = [("offset", "<f4", 3), ("voxel", "<i4"), ("u", "<f4", 3), ("w", "<f4")]
    parts = defaultdict(list)
    for path in folder.iterdir():
        data = path.read_bytes()
        step, *cells = struct.unpack_from("<4i", data, 31)
        geometry = struct.unpack_from("<6f", data, 51)
        (count,) = struct.unpack_from("<i", data, 111)
        raw = np.frombuffer(data, layout, count, 115)
        index = np.unravel_index(raw["voxel"], np.add(cells, 2), order="F")
        fields = {"energy": kinetic_energy(*raw["u"].T).astype("f4")}
        for axis, name in enumerate("xyz"):
            in_cells = index[axis] - 1 + (raw["offset"][:, axis].astype("f8") + 1) / 2
            fields[name] = geometry[3 + axis] + in_cells * geometry[axis]
        fields.update(zip(("ux", "uy", "uz"), raw["u"].T), w=raw["w"])
        if arrays := data[115 + 32 * count :]:
            fields["id"] = np.frombuffer(arrays, "<u8", count, 12)
            annotations = np.frombuffer(arrays[28 + 8 * count :], "<f4").reshape(count, 2)
            fields.update(annotation0=annotations[:, 0], annotation1=annotations[:, 1])
        parts[step].append(fields)
    return joined(parts)


def lammps(*paths):
    types = dict.fromkeys(("id", "ID", "type", "ix", "iy", "iz", "i_flag"), "i8")
    types |= dict.fromkeys(("element", "typelabel"), "S8")
    parts = defaultdict(list)
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for frame in data.decode().split("ITEM: TIMESTEP")[1:]:
            title, *rows = frame.split("ITEM: ATOMS")[1].split("ITEM:")[0].splitlines()
            table = np.array([row.split() for row in rows]).reshape(-1, len(title.split()))
            columns = zip(title.split(), table.T)
            fields = {name: values.astype(types.get(name, "f8")) for name, values in columns}
            parts[int(frame.split()[0])].append(fields)
    return joined(parts)


def openpmd_species(group, mass=None):
    records = {name for name in group if not name.startswith(("particlePatches", "phaseSpace"))}
    components = {}
    for record in records:
        node = group[record]
        scalar = hasattr(node, "dtype") or "value" in node.attrs
        components.update({(record, ""): node} if scalar else {(record, a): node[a] for a in node})
    lengths = [node.size or 0 for node in components.values() if hasattr(node, "dtype")]
    count = max(lengths or [int(node.attrs["shape"][0]) for node in components.values()])

    def stored(node):
        if "value" in node.attrs:
            return np.full(count, np.ravel(node.attrs["value"])[0])
        return node[()] if count else np.empty(0, node.dtype)

    def in_si(record, axis):
        values, attributes = stored(components[record, axis]), group[record].attrs
        unit = np.ravel(components[record, axis].attrs.get("unitSI", 1))[0]
        weighted = record != "weighting" and attributes.get("macroWeighted", 0)
        power = attributes["weightingPower"] if weighted else 0
        if values.dtype.kind in "iu" and unit == 1 and not power:
            return values
        values = values.astype("f8") * unit
        return values / stored(group["weighting"]).astype("f8") ** power if power else values

    fields = {}
    for record, axis in components:
        if record.endswith("Offset"):
            continue
        prefix = {"position": "", "momentum": "p"}.get(record, record + "_")
        name = prefix + axis if axis else "time_" if record == "time" else record
        fields[name] = in_si(record, axis)
        if (record + "Offset", axis) in components:
            fields[name] = fields[name] + in_si(record + "Offset", axis)
    if "id" in fields:
        fields["id"] = fields["id"].astype("u8")

    if group.attrs.get("speciesType") in ("electron", b"electron"):
        mass = ELECTRON_MASS
    mass = fields.get("mass", mass)
    momentum = ["px", "py", "pz"] if "px" in fields else ["totalMomentum"]
    if mass is not None and all(name in fields for name in momentum):
        if count and np.all(mass == 0):
            fields["energy"] = np.sqrt(sum(fields[p] ** 2 for p in momentum)) * SPEED_OF_LIGHT
        else:
            mc = mass * SPEED_OF_LIGHT
            fields["energy"] = kinetic_energy(*(fields[p] / mc for p in momentum))
    return fields


def openpmd(paths, species, mass=None):
    """Of two files that hold a step, the later in `paths` counts."""
    import h5py

    steps = {}
    for path in paths:
        with h5py.File(path) as file, np.errstate(invalid="ignore"):
            for name, iteration in file["data"].items():
                if f"particles/{species}" in iteration:
                    steps[int(name)] = openpmd_species(iteration[f"particles/{species}"], mass)
    return steps
