"""Run both papers' experiments with --preset paper. Results are kept, so a stopped run resumes."""

from importlib import import_module
from pathlib import Path

import click
import matplotlib

from bench.papers.protocol import Study


@click.command(help=__doc__)
@click.option(
    "--paper",
    "papers",
    multiple=True,
    type=click.Choice(["wdbm", "relm"]),
    default=["wdbm", "relm"],
)
@click.option("--seeds", type=int, help="[default: 2, and 1 on UESTC; 10 with --full]")
@click.option("--full", is_flag=True, help="The papers' numbers of windows, and ten repeats.")
@click.option("--out", type=Path, default="runs/bench/papers")
def main(papers, seeds, full, out):
    matplotlib.use("Agg")
    for paper in papers:
        repeats = seeds or (10 if full else 2)
        study = Study(
            out / ("full" if full else "default"), repeats, full, repeats if seeds or full else 1
        )
        tables = "\n".join(import_module(f"bench.papers.{paper}").experiments(study))
        (study.out / f"{paper}.md").write_text(tables, encoding="utf-8")
        click.echo(f"\n{tables}\nTables and plots are in {study.out}")


if __name__ == "__main__":
    main()
