"""Removes the instructions that nothing with an effect depends on."""

from collections.abc import Collection

from ....model import Intrinsic
from ..builder import REMOVED, rewrite
from ..instructions import Call, If, Instr, walk
from ..needs import Need
from ..shader import Shader
from .definition import Pass


def lower(shader: Shader, _: Collection[str]) -> bool:
    live: set[Instr] = set()
    for node in reversed(list(walk(shader.body))):
        if isinstance(node, If):
            live.add(node.condition)
        elif node in live or (isinstance(node, Call) and _has_effect(shader, node)):
            live.update((node, *node.sources))
    return rewrite(shader, lambda _, instr: None if instr in live else REMOVED)


def _has_effect(shader: Shader, call: Call) -> bool:
    declared = shader.dialect.require(Need("intrinsic", call.name))
    return not (isinstance(declared, Intrinsic) and "can_eliminate" in declared.flags)


PASS = Pass("nir_opt_dce", "remove dead instructions", lower)
