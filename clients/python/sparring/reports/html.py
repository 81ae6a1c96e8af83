"""A report as one HTML file, which needs no script and fetches nothing."""

import math

import jinja2

from sparring.contract.printable import printable
from sparring.contract.to_json import enum_names
from sparring.reports import summary, wording
from sparring.v1.simulation_report_pb2 import SimulationReport

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("sparring.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "points": math.floor,
    "percent": summary.percent,
    "call_text": wording.call_text,
    # `result | enum("stop_reason")` is "max turns".
    "enum": lambda message, field: (
        enum_names(message.DESCRIPTOR.fields_by_name[field].enum_type)
        .get(getattr(message, field), "unknown")
        .replace("_", " ")
    ),
}


def html(report: SimulationReport) -> str:
    page = templates.get_template("simulation.html")
    return printable(page.render(report=report, wording=wording))
