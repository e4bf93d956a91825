"""`verify`: an independent compiler's word on a version's sizes, offsets and values."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..history.c.flatten import define_arguments
from ..history.isolation import isolated
from ..history.proof.compiler import CompileError, Compiler
from ..history.proof.export import export, search_flags
from ..history.proof.probes import Comparison, Probes
from ..model import NirReplayError, Undecided
from .project import Project
from .version import Version


@dataclass(frozen=True)
class TargetProof:
    target: str
    compared: int
    differences: tuple[Comparison, ...]
    has_system_libc: bool


@dataclass(frozen=True)
class Verified:
    version: Version
    compiler: str
    proofs: tuple[TargetProof, ...]
    skipped: tuple[str, ...]
    """The targets that the compiler does not know."""
    undecided: tuple[Undecided, ...]


def verify(project: Project, version: str, command: str | None = None) -> Verified:
    at, compiler = project.version(version), Compiler(command)
    if at.tree is None:
        raise NirReplayError(f"verify compiles the sources of {at.title}; pass --repo with a clone that has them")
    reading = project.reading if at.profile is project.profile else at.profile.reading
    known = {target: flags for target in project.targets if (flags := compiler.flags_for(target)) is not None}
    if not known:
        raise NirReplayError(f"{compiler.name} cannot compile for {', '.join(project.targets)}; try --cc clang")
    proofs: list[TargetProof] = []
    undecided = [Undecided(each.name, each.reason) for each in at.snapshot.unread.values()]
    with tempfile.TemporaryDirectory(prefix="nir-replay-") as name:
        folder = Path(name)
        includes = isolated(export, reading, at.tree, folder)
        for target, flags in known.items():
            has_libc = compiler.has_libc(flags)
            libc = ["-D_GNU_SOURCE"] if has_libc else ["-nostdinc", "-Ilibc"]
            probes = Probes(at.snapshot, target, with_macros=target == reading.targets[0])
            try:
                arguments = [*flags, *search_flags(reading), *libc, *define_arguments(reading, target)]
                results = list(probes.compare(compiler.compile(includes + probes.source(), arguments, folder)))
            except CompileError as error:
                undecided.append(Undecided(target, f"the compiler refuses it: {error}"))
                continue
            differences = tuple(each for each in results if each.ours != each.theirs)
            proofs.append(TargetProof(target, len(results), differences, has_libc))
    skipped = tuple(target for target in project.targets if target not in known)
    return Verified(at, compiler.name, tuple(proofs), skipped, tuple(undecided))
