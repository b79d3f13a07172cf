"""The library's messages name parameters, and the command line shows its flags in their place."""

import re

import click


def with_flags(message: str) -> str:
    """`fs` becomes --fs and `split="time"` --split time, where the running command has the flag."""
    context = click.get_current_context(silent=True)
    if context is None:
        return message
    command = context.command
    if isinstance(command, click.Group):
        command = command.commands.get(context.invoked_subcommand or "", command)
    flags = {flag for parameter in command.params for flag in parameter.opts}

    def reword(named: re.Match[str]) -> str:
        flag = "--" + named[1].replace("_", "-")
        if flag not in flags:
            return named[0]
        return flag if named[2] in (None, "True") else flag + " " + named[2].strip("\"'")

    return re.sub(r"`(\w+)(?:=([^`]+))?`", reword, message)
