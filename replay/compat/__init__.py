"""Whether what was made for one version is good with another: its source, its binaries, its serialized bytes."""

from .judgement import judge
from .verdicts import CONTRACTS, Compatibility, Contract, Outcome, Verdict

__all__ = ["CONTRACTS", "Compatibility", "Contract", "Outcome", "Verdict", "judge"]
