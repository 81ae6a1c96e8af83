"""`sparring calls`: the records of live calls."""

import typer

from sparring.cli.calls import records, report, reviews

calls = typer.Typer()
calls.command("list")(records.list_calls)
calls.command()(records.show)
calls.command()(records.rescore)
calls.command()(records.delete)
calls.command()(reviews.acknowledge)
calls.command()(reviews.appeal)
calls.command()(reviews.override)
calls.command()(reviews.export)
calls.command()(report.report)
