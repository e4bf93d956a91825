"""As JUnit XML: a test case for each step. An undecided one is an error, never a skip."""

from xml.etree import ElementTree

from ...replay.gate import GateResult
from ..text import printable
from .phrases import heading, next_move, place, remarks, statement


def _text(*lines: str) -> str:
    """XML has no way to write control characters, nor these two."""
    return "\n".join(map(printable, lines)).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def render(result: GateResult) -> str:
    verdicts = [step.verdict for step in result.steps]
    counts = {"tests": len(verdicts), "failures": verdicts.count("fail"), "errors": verdicts.count("undecided")}
    attributes = {"name": "nir-replay", "time": "0"} | {name: str(count) for name, count in counts.items()}
    suites = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(suites, "testsuite", attributes)
    for step in result.steps:
        case = ElementTree.SubElement(suite, "testcase", classname="nir-replay", name=_text(heading(step)), time="0")
        said = [
            ": ".join(filter(None, (place(each), each.finding.rule, f"{statement(each, result)}; {next_move(each)}")))
            for each in step.brought
        ]
        doubts = [f"undecided: {each.subject}: {each.reason}" for each in step.undecided]
        failures = [line for line, each in zip(said, step.brought, strict=True) if each.fails]
        if problems := failures or doubts:
            tag = "failure" if failures else "error"
            ElementTree.SubElement(case, tag, message=_text(problems[0]), type=step.verdict).text = _text(*problems)
        ElementTree.SubElement(case, "system-out").text = _text(
            *result.alerts, f"on {step.base}", *step.notes, *said, *doubts
        )
    ElementTree.SubElement(suite, "system-out").text = _text(*result.alerts, *remarks(result))
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(suites, encoding="us-ascii").decode()
