"""The parts of the simulation. Each returns rows of figures, and exits if a check fails."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster, figures_of

Row = dict[str, float | str]

MIB = 1 << 20
NODE = 16
DISK = "--disk=250000000"
# The least budget and record, and the placement with the fewest records in a round.
SMALLEST = ("memory=4MiB", "placement=inline", "--record-size=4", DISK)


@dataclass(frozen=True)
class Scope:
    build: Path
    most_ranks: int

    def ranks(self, *counts: int) -> list[int]:
        return sorted({min(count, self.most_ranks) for count in counts})


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"simulate: it is not true that {what}")


def check(scope: Scope) -> list[Row]:
    """Real logs from simulated ranks, read back by the riffle command."""
    ranks, records = scope.ranks(32)[0], 60000

    def riffle(*arguments: str) -> str:
        command = [str(scope.build / "bin/riffle"), *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    rows: list[Row] = []
    answers = []
    for route, node in [("direct", 1), ("node", 5)]:
        with tempfile.TemporaryDirectory(prefix="riffle-scale-") as scratch:
            path = f"{scratch}/checked.riffle"
            figures = Cluster(scope.build, ranks, node, timed=False).run(
                "memory=4MiB", f"route={route}", f"--records={records}", f"--path={path}"
            )
            riffle("verify", path)
            require(int(riffle("query", path, "--count")) == ranks * records, "all records are in")
            answers.append(sorted(riffle("query", path, "--range", "50:").splitlines()))
            # No particle has such an x, but asking keeps the query from using the keys' order.
            scanned = riffle("query", path, "--where", "energy >= 50 or x == 1e-30", "--unordered")
            require(answers[-1] == sorted(scanned.splitlines()), "a range query equals a scan")
            matches = len(answers[-1]) - 1
        require(matches > 0 and answers[0] == answers[-1], "both routes give the same records")
        rows.append({"route": route, "ranks": ranks, "records": figures["records"]})
        rows[-1]["matches"] = matches
    return rows


def balance(scope: Scope) -> list[Row]:
    """A step of 16 rounds through the writer."""
    rows: list[Row] = []
    for ranks in scope.ranks(64, 256, 512, 1024):
        figures = Cluster(scope.build, ranks, NODE, timed=False).run(*SMALLEST, "route=node")
        require(figures["rounds"] == 16, "the step took 16 rounds")
        require(figures["unrouted_records"] == 0, "every record was routed")
        require(figures["deviation"] <= 0.01, "the owners' loads deviate by at most 1%")
        require(figures["most_heap"] <= 4 * MIB, "every rank kept to its budget")
        rows.append({**figures, "most_heap_mib": figures["most_heap"] / MIB})
    return rows


def renegotiation(scope: Scope) -> list[Row]:
    """The reductions for one table, on full outboxes of 64-byte records under `pointer`."""
    rows: list[Row] = []
    for ranks in scope.ranks(64, 256, 1024):
        figures = Cluster(scope.build, ranks, NODE).run("--trial=table", "route=node")
        require(figures["tables"] == 2, "the second table replaced the first, and was kept")
        rows.append({**figures})
        for name in ("renegotiation", "kept_table"):
            rows[-1][f"{name}_ms"] = 1000 * figures[f"{name}_seconds"]
    return rows


def routes(scope: Scope) -> list[Row]:
    """A step of one round on either route."""
    rows: list[Row] = []
    for ranks in scope.ranks(64, 256):
        for route in ("direct", "node"):
            cluster = Cluster(scope.build, ranks, NODE, timed=False)
            rows.append({"route": route, **cluster.run(*SMALLEST, f"route={route}", "--rounds=1")})
    return rows


def network(scope: Scope) -> list[Row]:
    """The same step in two placements, on ever slower networks."""
    ranks = scope.ranks(32)[0]

    def milliseconds(gigabits: float, placement: str) -> float:
        cluster = Cluster(scope.build, ranks, 8, gigabits)
        settings = ("memory=16MiB", "route=direct", f"placement={placement}", "--records=262144")
        # A hiccup of this machine holds up one rank, and so all. It can only add time.
        return 1000 * min(cluster.run(*settings, DISK)["most_seconds"] for _ in range(3))

    rows: list[Row] = []
    for gigabits in (100, 25, 10, 1):
        pointer, inline = milliseconds(gigabits, "pointer"), milliseconds(gigabits, "inline")
        rows.append({"ranks": ranks, "gigabits": gigabits, "ratio": inline / pointer})
        rows[-1] |= {"pointer_ms": pointer, "inline_ms": inline}
    return rows


def partitioner(scope: Scope) -> list[Row]:
    """A step of 16 rounds through the partitioner alone."""
    program = str(scope.build / "bin/riffle-scale-partitioner")
    return [
        {**figures_of([program, f"--ranks={ranks}", "--keys=64", "memory=256MiB", "route=node"])}
        for ranks in scope.ranks(8192, 131072)
    ]
