"""The gate as test items, and the history as fixtures. It does nothing until a run asks for one of them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..api import Project
    from ..model import History
    from ..replay.gate import CheckedStep, GateResult


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("nir-replay")
    group.addoption(
        "--nir-check", action="append", metavar="INPUT", help="add a test for each step of a patch or range; repeatable"
    )
    group.addoption("--nir-check-work-tree", action="store_true", help="add a test of the work tree against HEAD")
    group.addoption("--nir-base", metavar="VERSION", help="what the patches apply to")
    group.addoption("--nir-deny", action="append", default=[], metavar="CONTRACT", help="source, layout or serialized")
    group.addoption("--nir-repo", metavar="PATH", help="a git clone, or its URL")
    group.addoption("--nir-profile", metavar="FILE", help="the profile")
    group.addoption("--nir-target", action="append", default=[], metavar="TRIPLE", help="repeatable")


@pytest.fixture(scope="session")
def nir_project(pytestconfig: pytest.Config) -> "Project":
    """The project that the --nir-* options describe; with none, upstream NIR as recorded."""
    from ..api import Project

    options = pytestconfig.option
    return Project(options.nir_repo, options.nir_profile, options.nir_target)


@pytest.fixture(scope="session")
def nir_history(nir_project: "Project") -> "History":
    """Every step up to the latest version."""
    return nir_project.history()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.option.nir_check:
        items += _gate_items(session, config.option.nir_check)
    if config.option.nir_check_work_tree:
        items += _gate_items(session, [])


def _gate_items(session: pytest.Session, inputs: list[str]) -> Iterator[pytest.Item]:
    from ..api import NirReplayError
    from ..api.check import check
    from ..api.surroundings import project_for
    from ..reports.gate.phrases import remarks
    from ..reports.text import printable

    options = session.config.option
    try:
        project = project_for(inputs, options.nir_base, options.nir_repo, options.nir_profile, options.nir_target)
        result = check(project, *inputs, base=options.nir_base, deny=options.nir_deny)
    except NirReplayError as error:
        raise pytest.UsageError(f"nir-replay: {error}") from None
    for text in (*result.alerts, *remarks(result)):
        session.config.issue_config_time_warning(pytest.PytestWarning(f"nir-replay: {printable(text)}"), 2)
    create: Any = getattr(StepItem, "from_parent")  # noqa: B009 - pytest leaves its keywords untyped
    for step in result.steps:
        name = printable(step.label)
        yield create(session, name=name, nodeid=f"nir-replay::{name}", step=step, result=result)


class StepItem(pytest.Item):
    """Passes only if its step does; an undecided step fails."""

    def __init__(self, *, step: "CheckedStep", result: "GateResult", **keywords: Any) -> None:
        super().__init__(**keywords)  # pyright: ignore[reportUnknownMemberType]
        self._step, self._result = step, result

    def runtest(self) -> None:
        from ..reports.gate.text import step_lines

        if self._step.verdict != "pass":
            pytest.fail("\n".join(step_lines(self._step, self._result)), pytrace=False)

    def reportinfo(self) -> tuple[str, None, str]:
        return "nir-replay", None, self.name
