"""Runs the simulations of docs/scale.md, and prints their figures as JSON and as Markdown."""

import argparse
import json
from pathlib import Path

import parts

# For each part, its function and its table's columns: a heading and the format of a row's cell.
PARTS = {
    "check": (
        parts.check,
        {"route": "{route}", "ranks": "{ranks}", "records": "{records:,}", "matches": "{matches}"},
    ),
    "balance": (
        parts.balance,
        {
            "ranks": "{ranks:,}",
            "records": "{records:,}",
            "renegotiations": "{renegotiations}",
            "deviation": "{deviation:.2%}",
            "fullest / mean": "{fullest:.3f}",
            "largest heap": "{most_heap_mib:.2f} MiB",
            "network peers": "{most_network_peers:.0f}",
        },
    ),
    "renegotiation": (
        parts.renegotiation,
        {
            "ranks": "{ranks:,}",
            "knots": "{knots:,}",
            "reductions": "{renegotiation_reductions}",
            "renegotiation": "{renegotiation_ms:.1f} ms",
            "keeping the table": "{kept_table_ms:.1f} ms",
        },
    ),
    "routes": (
        parts.routes,
        {
            "ranks": "{ranks:,}",
            "route": "{route}",
            "network peers, most": "{most_network_peers:.0f}",
            "network messages, mean": "{mean_network_messages:.0f}",
            "messages on the node, mean": "{mean_node_messages:.0f}",
        },
    ),
    "network": (
        parts.network,
        {
            "a node's link": "{gigabits} Gb/s",
            "pointer": "{pointer_ms:.0f} ms",
            "inline": "{inline_ms:.0f} ms",
            "inline / pointer": "{ratio:.2f}",
        },
    ),
    "partitioner": (
        parts.partitioner,
        {
            "ranks": "{ranks:,}",
            "knots": "{knots:,}",
            "tables": "{tables}",
            "deviation": "{deviation:.2%}",
            "fullest / mean": "{fullest:.3f}",
        },
    ),
}


def markdown(name: str, rows: list[parts.Row]) -> str:
    function, columns = PARTS[name]
    lines = [list(columns), ["---"] * len(columns)]
    lines += [[cell.format(**row) for cell in columns.values()] for row in rows]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"### {name} (simulated)\n\n{function.__doc__}\n\n{table}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/simulate.sh", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", action="append", choices=PARTS, help="a part; may be repeated")
    parser.add_argument(
        "--most-ranks", type=int, default=131072, metavar="N", help="shrink larger jobs to N ranks"
    )
    arguments = parser.parse_args()
    if arguments.most_ranks < 2:
        parser.error("--most-ranks must be at least 2")
    scope = parts.Scope(arguments.build.resolve(), arguments.most_ranks)
    results = {name: PARTS[name][0](scope) for name in arguments.only or PARTS}
    print(json.dumps({"simulated": True, **results}))
    for name, rows in results.items():
        print(f"\n{markdown(name, rows)}")


if __name__ == "__main__":
    main()
