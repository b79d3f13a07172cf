"""bjax diagnose"""

from pathlib import Path
from typing import Any

import click

from bjax.commands.options import recording_options, result_options, worker_options


@click.command()
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@recording_options
@result_options
@worker_options
def diagnose(
    model_path: Path,
    inputs: tuple[str, ...],
    as_json: bool,
    csv: Path | None,
    report: Path | None,
    **options: Any,
) -> None:
    """Give a verdict on each recording, worst first.

    MODEL is the model.bjax of a run, or its folder. INPUT is a recording, a folder or a manifest.
    The exit status is 1 if any recording could not be used.
    """
    from bjax.commands.delivery import deliver
    from bjax.commands.label_score import scoring
    from bjax.diagnosis.model import load_model
    from bjax.storage.atomic import standard_stream

    model = load_model(model_path)
    results = model.diagnose_all(inputs, traces=bool(report), **options)
    is_taken = as_json or any(path and standard_stream(path) == 1 for path in (csv, report))
    with scoring(results, model, stderr=is_taken) as counted:
        deliver(counted, as_json, csv, report, model.labels)
