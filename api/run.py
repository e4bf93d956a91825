"""Runs the modelled passes on a shader, as of a version."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..model import History, NirReplayError
from ..model.suggest import did_you_mean
from ..replay import ir
from ..replay.ir.dialect import Dialect
from ..replay.ir.needs import MissingError, Need, ShaderError, UndecidedError
from ..replay.ir.outcome import Offer, Outcome, PassResult
from ..replay.ir.passes import PASSES, Pass
from ..replay.ir.reader import MAX_BYTES, read_shader
from ..replay.ir.shader import Shader
from .project import PathLike, Project
from .version import Version

_EXAMPLES = Path(ir.__file__).parent / "examples"


def examples() -> list[str]:
    """The names of the shaders that come with the package."""
    return sorted(path.stem for path in _EXAMPLES.glob("*.nir"))


def shader_text(shader: PathLike) -> bytes:
    """Of a file, of an example by its name, or with `-`, of standard input. Never much more than the limit."""
    name = os.fspath(shader)
    if name == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    path = Path(name)
    if not path.exists() or path.is_dir():
        if name.removesuffix(".nir") not in examples():
            kind = "is a pass; the shader comes before it" if _find_pass(name) else "is no shader file"
            raise NirReplayError(f"{name} {kind}\n  the examples are {', '.join(examples())}")
        path = (_EXAMPLES / name).with_suffix(".nir")
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def dialect_of(project: Project, version: str | Version) -> Dialect:
    """NIR at a version, on the project's first target."""
    return Dialect(_version(project, version).snapshot, project.targets[0])


def list_passes(project: Project, version: str | Version) -> Offer:
    dialect, offer = dialect_of(project, version), Offer({}, {}, examples())
    for name, each in PASSES.items():
        try:
            if dialect.has(each.need):
                offer.options[name] = each.options_at(dialect)
        except UndecidedError as error:
            offer.undecided[name] = str(error)
    return offer


def run_passes(
    project: Project, version: str | Version, text: str | bytes, passes: Sequence[str] = (), name: str = "shader"
) -> Outcome:
    """Each pass is `NAME` or `NAME:OPTION,OPTION`. `name` is what errors call the text."""
    version, chosen = _version(project, version), list(map(_parse_pass, passes))
    dialect = dialect_of(project, version)
    try:
        # A pass that is not there yet explains more than whatever else of its time the shader uses.
        for each, options in chosen:
            each.check(dialect, options)
        shader = read_shader(text.encode(errors="replace") if isinstance(text, str) else text, dialect, name)
        results = tuple(_run(each, options, shader, version) for each, options in chosen)
    except MissingError as error:
        place = f"{error.place}: " if error.place else ""
        raise NirReplayError(place + _absence(project, version, error.needs, error.hint)) from error
    except ShaderError as error:
        error.args = (f"{error.args[0]}\n  at {version.title}",)
        raise
    lost = tuple(f"a value is lost: {_absence(project, version, needs)}" for needs in shader.lost)
    return Outcome(version.title, shader, results, lost)


def _version(project: Project, version: str | Version) -> Version:
    return project.version(version) if isinstance(version, str) else version


def _find_pass(text: str) -> Pass | None:
    name = text.partition(":")[0]
    return PASSES.get(name) or PASSES.get(f"nir_{name}")


def _parse_pass(text: str) -> tuple[Pass, tuple[str, ...]]:
    name, _, options = text.partition(":")
    found = _find_pass(text)
    if found is None:
        hint = did_you_mean(name, PASSES) or f"; there are {', '.join(PASSES)}"
        raise NirReplayError(f"{name} is no modelled pass{hint}")
    return found, tuple(filter(None, map(str.strip, options.split(","))))


def _run(each: Pass, options: tuple[str, ...], shader: Shader, version: Version) -> PassResult:
    is_compared = (version.commit or "").startswith(each.compared_at)
    return PassResult(each.name, options, each.run(shader, options), is_compared)


def _absence(project: Project, version: Version, needs: Sequence[Need], hint: str = "") -> str:
    """That a version lacks something, and which commit adds it or removed it."""
    # A member is named after what its record was called then.
    wanted = next((need for need in needs if need.part and version.snapshot.named(need.name)), needs[0])
    lacks, upstream = f"{version.title} has no {wanted}", list(_spans(project.recorded, needs))
    if not upstream:
        # Most likely a slip of the pen, which is not worth reading a clone's commits for.
        return lacks + hint
    history, position = project.locate(version)
    spans = list(_spans(history, needs))
    if later := [born for born, _ in spans if born > position]:
        return f"{lacks}; {_commit(history, min(later))} adds it"
    if earlier := [died for _, died in spans if died is not None]:
        return f"{lacks}; {_commit(history, max(earlier))} removed it"
    return f"{lacks}; upstream, {_commit(project.recorded, min(born for born, _ in upstream))} adds it"


def _spans(history: History, needs: Sequence[Need]) -> Iterator[tuple[int, int | None]]:
    for need in needs:
        is_enumerator = need.kind == "enumerator"
        lives = history.lives_mentioning("enum", need.name) if is_enumerator else history.lives(need.name, need.kind)
        yield from ((life.born, life.died) for life in lives if need.is_met_by(life.entity))


def _commit(history: History, position: int) -> str:
    entry = history.entries[position]
    return f"{entry.commit[:11]} ({entry.date})" if entry.commit else "a change of its own"
