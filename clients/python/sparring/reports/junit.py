"""A report as JUnit XML: a test case for each scenario."""

from xml.etree import ElementTree

from sparring.contract.printable import printable
from sparring.reports import wording
from sparring.v1.simulation_report_pb2 import RESULT_STATUS_FAIL, SimulationReport


def junit(report: SimulationReport) -> str:
    summary, name = report.summary, report.name or "sparring"
    counts = {"tests": summary.total, "failures": summary.failed, "errors": summary.errors}
    attributes = {"name": name} | {key: str(count) for key, count in counts.items()}
    root = ElementTree.Element("testsuites", attributes)
    started = report.start_time.ToDatetime().isoformat(timespec="seconds")
    suite = ElementTree.SubElement(root, "testsuite", attributes, timestamp=started)
    properties = ElementTree.SubElement(suite, "properties")
    for label, value in (("Gate", report.gate.reason), *wording.figures(report)):
        ElementTree.SubElement(properties, "property", name=label, value=value)

    for result in report.results:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=result.id)
        cause, details = wording.cause(result), wording.details(result)
        if not result.passed:
            tag = "failure" if result.status == RESULT_STATUS_FAIL else "error"
            ElementTree.SubElement(case, tag, message=cause).text = details
        elif result.flaky:
            ElementTree.SubElement(case, "system-out").text = f"{cause}\n\n{details}"
    ElementTree.indent(root)
    xml = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(xml)}\n'
