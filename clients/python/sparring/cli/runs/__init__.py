"""`sparring runs`."""

import typer

from sparring.cli.runs import assessment, saved, stored

runs = typer.Typer()
for _command in (
    stored.start,
    assessment.play,
    stored.show,
    stored.watch,
    stored.cancel,
    stored.score,
    stored.delete,
    stored.audio,
    assessment.assign,
    assessment.assessments,
):
    runs.command()(_command)
runs.command("list")(stored.list_runs)
runs.add_typer(saved.scenarios, name="scenarios", no_args_is_help=True)
