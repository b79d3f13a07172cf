"""Whether verdicts hold up under wrong facts, on sound machines, and on what training left out."""

import click

from bench.naming.sets import NAMING_SETS
from bench.results import markdown_table
from bench.verdicts import mistakes, models

PARTS = ("mistakes", "sound", "catalogue", "ims", "speeds", "faults", "machines")


@click.command(help=__doc__)
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), default=PARTS)
@click.option("--method", type=click.Choice(["wdbm", "relm"]), default="wdbm")
@click.option("--without", multiple=True, type=click.Choice(NAMING_SETS), help="A set to skip.")
def main(parts, method, without):
    rigs = [name for name in NAMING_SETS if name not in without]
    plain = [name for name in ("CWRU drive end", "HIT", "UESTC") if name in rigs]
    tables = {
        "mistakes": lambda: mistakes.plain_faults(plain),
        "sound": mistakes.sound_machines,
        "catalogue": mistakes.whole_catalogue,
        "ims": mistakes.before_the_damage,
        "speeds": lambda: models.left_out_speeds(method, rigs),
        "faults": lambda: models.left_out_faults(method, rigs),
        "machines": lambda: models.other_machines(method, rigs),
    }
    for part in parts:
        click.echo(markdown_table(*tables[part]()) + "\n")


if __name__ == "__main__":
    main()
