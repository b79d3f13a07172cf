"""Score `monitor` on real and simulated histories, and time a night of a large plant."""

from pathlib import Path

import click

from bench.monitor import real, scale, simulated
from bench.results import markdown_table, save_json

PARTS = {"real": real, "simulated": simulated, "scale": scale}


@click.command(help=f"{__doc__} With no PARTS, all run. `scale` needs 6 GB of temporary disk.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--points", default=10_000, show_default=True, help="Of the large plant.")
def main(parts, points):
    for name in parts or PARTS:
        rows = list(scale.rows(points) if name == "scale" else PARTS[name].rows())
        save_json(Path("runs/bench/monitor", f"{name}.json"), rows)
        click.echo(markdown_table(PARTS[name].HEADER, rows) + "\n")


if __name__ == "__main__":
    main()
