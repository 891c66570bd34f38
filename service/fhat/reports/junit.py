"""JUnit XML: a test for the verdict and one for each check. Undecided is a failure, of its own type."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fhat.reports.rows import Report
from fhat.reports.words import plain


def render(report: Report) -> str:
    root = Element("testsuites", name="fhat")
    suite = SubElement(root, "testsuite", name=plain(report.title))
    for case in report.cases:
        test = SubElement(
            suite, "testcase", classname=plain(f"fhat.{case.group}"), name=plain(case.name), time="0"
        )
        message = plain(case.message)
        if case.verdict == "pass":
            SubElement(test, "system-out").text = message
        elif case.binding:
            SubElement(test, "failure", type=case.verdict, message=message).text = message
        else:
            message = f"The gate passed without this check. {message}"
            SubElement(test, "skipped", message=message).text = message
    lines = (f"{notice.code}: {notice.text}" for notice in report.notices)
    SubElement(suite, "system-out").text = "\n".join(map(plain, lines))
    totals = {"tests": "testcase", "failures": "testcase/failure", "errors": "testcase/error"}
    counts = {name: str(len(suite.findall(path))) for name, path in totals.items()}
    for element in (root, suite):
        element.attrib |= counts | {"time": "0"}
    suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
