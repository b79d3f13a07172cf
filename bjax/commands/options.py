import click

scheduler_option = click.option("--scheduler", metavar="ADDRESS")
