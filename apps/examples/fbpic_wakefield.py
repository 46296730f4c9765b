"""Indexes the electrons of a live FBPIC run: a laser that drives a wake in a plasma.

    mpirun -n 2 python fbpic_wakefield.py wake.riffle
    riffle hist wake.riffle --step last --log --weight w

To do the same in your own script, copy FIELDS, RiffleDiagnostic and the `with` block of `main`.
"""

import argparse
from typing import Any

import numpy as np
from fbpic.lpa_utils.laser import add_laser_pulse
from fbpic.lpa_utils.laser.laser_profiles import GaussianLaser
from fbpic.main import Simulation
from fbpic.openpmd_diag import ParticleDiagnostic
from scipy.constants import c, e, m_e

import riffle

FIELDS = [
    ("energy", "f8", "mc^2"),
    *[(name, "f8", "m") for name in ("x", "y", "z")],
    *[(name, "f8", "mc") for name in ("ux", "uy", "uz")],
    ("w", "f8", ""),
    ("id", "u8", ""),
]


class RiffleDiagnostic:
    """Writes a tracked species every `period` iterations, as one of `Simulation.diags`.

    As in FBPIC's own diagnostics, the momenta are half an iteration older than the positions.
    """

    def __init__(self, writer: riffle.Writer, species: Any, period: int) -> None:
        self.writer = writer
        self.species = species
        self.period = period

    def write(self, iteration: int) -> None:
        if iteration % self.period != 0:
            return
        species = self.species
        with self.writer.step(iteration, time=iteration * species.dt) as step:
            if species.use_cuda:
                species.receive_particles_from_gpu()
            u2 = species.ux**2 + species.uy**2 + species.uz**2
            step.append(
                {name: getattr(species, name) for name in ("x", "y", "z", "ux", "uy", "uz", "w")},
                energy=u2 / (1 + np.sqrt(1 + u2)),  # gamma - 1, exact for slow particles too
                id=species.tracker.id,
            )
            if species.use_cuda:
                species.send_particles_to_gpu()


def wakefield(nz: int, nr: int) -> tuple[Any, Any]:
    """The simulation, and its electrons."""
    length, radius = 32e-6, 20e-6
    simulation = Simulation(
        nz, length, nr, radius, Nm=2, dt=length / nz / c, n_order=8, verbose_level=0,
        boundaries={"z": "open", "r": "reflective"},
    )
    electrons = simulation.add_new_species(
        q=-e, m=m_e, n=4e24, p_zmin=8e-6, p_rmax=18e-6, p_nz=1, p_nr=1, p_nt=4
    )
    electrons.track(simulation.comm)
    add_laser_pulse(simulation, GaussianLaser(a0=4, waist=5e-6, tau=16e-15, z0=16e-6))
    simulation.set_moving_window(v=c)
    return simulation, electrons


def main() -> None:
    parser = argparse.ArgumentParser(description="Indexes the electrons of a live FBPIC run.")
    parser.add_argument("dataset")
    parser.add_argument("--iterations", type=int, default=801)
    parser.add_argument("--period", type=int, default=100, help="iterations between outputs")
    parser.add_argument("--cells", type=int, nargs=2, default=(640, 50), metavar=("NZ", "NR"))
    parser.add_argument("--openpmd", metavar="FOLDER", help="also write FBPIC's own output there")
    args = parser.parse_args()

    simulation, electrons = wakefield(*args.cells)
    if args.openpmd:
        simulation.diags.append(
            ParticleDiagnostic(
                args.period, {"electrons": electrons}, simulation.comm, write_dir=args.openpmd
            )
        )
    with riffle.create(
        args.dataset, FIELDS, key="energy", id="id", weight="w", asynchronous=True,
        attributes={"species": "electrons", "mass": electrons.m, "charge": electrons.q},
    ) as writer:
        simulation.diags.append(RiffleDiagnostic(writer, electrons, args.period))
        simulation.step(args.iterations, show_progress=False)


if __name__ == "__main__":
    main()
