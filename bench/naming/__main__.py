"""How often `inspect` names the right fault, given the speed, the bearing, both or neither."""

from dataclasses import replace

import click

import bjax
from bench.naming.scoring import OUTCOMES, counts, shares, verdicts
from bench.naming.sets import NAMING_SETS, OTHER_SETS, planet_bearing
from bench.results import markdown_table

GIVEN = {
    "speed and bearing": {},
    "speed alone": {"orders": None},
    "bearing alone": {"speed_rpm": None},
    "nothing": {"speed_rpm": None, "orders": None},
}


@click.command(help=__doc__)
@click.option("--without", multiple=True, type=click.Choice(NAMING_SETS), help="A set to skip.")
def main(without):
    names = [name for name in NAMING_SETS if name not in without]
    overall, by_set = [], []
    for given, withheld in GIVEN.items():
        answers = verdicts(
            lambda r, withheld=withheld: bjax.inspect(replace(r, **withheld)).verdict,
            (*names, *OTHER_SETS),
        )
        overall.append([given, *shares([answers[name] for name in names])])
        by_set += [[given, name, *counts(pairs)] for name, pairs in answers.items()]
    click.echo(markdown_table(["Given", *OUTCOMES], overall) + "\n")
    click.echo(markdown_table(["Given", "Set", *OUTCOMES], by_set) + "\n")
    for given, withheld in GIVEN.items():
        planet = bjax.inspect(replace(planet_bearing(), **withheld))
        click.echo(f"The planet bearing, given {given}: {planet.verdict}; {planet.reason}")


if __name__ == "__main__":
    main()
