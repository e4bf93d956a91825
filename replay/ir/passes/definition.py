"""What a pass is: a function on a shader, the declarations that it and its options stand for, and its evidence."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from ....model.suggest import did_you_mean
from ..dialect import Dialect
from ..needs import Need, ShaderError, located
from ..shader import Shader
from ..validator import validate

Options = Mapping[str, tuple[Need, ...]]
"""By name: the declarations, any one of which makes it an option of a version."""


def _no_options(_: Dialect) -> Options:
    return {}


@dataclass(frozen=True)
class Pass:
    name: str
    summary: str
    lower: Callable[[Shader, Collection[str]], bool]
    """Takes the options that are on, and returns whether it made progress."""
    options: Callable[[Dialect], Options] = _no_options
    compared_at: tuple[str, ...] = ()
    """The commits at which it was compared with real NIR. They are for a remark, and decide nothing."""
    compared_with: str = "real NIR"
    stands_for: Need | None = None
    """By default, the function of its name."""
    takes_glsl: bool = False

    @property
    def need(self) -> Need:
        return self.stands_for or Need("function", self.name)

    def options_at(self, dialect: Dialect) -> list[str]:
        return [name for name, needs in self.options(dialect).items() if dialect.has(*needs)]

    def check(self, dialect: Dialect, options: Collection[str]) -> None:
        """Raises unless the version has this pass and these options."""
        dialect.require(self.need)
        known = self.options(dialect)
        for option in options:
            if option not in known:
                usable = self.options_at(dialect)
                hint = did_you_mean(option, usable) or f"; it has {', '.join(usable) or 'none'}"
                raise ShaderError(f"{self.name} has no option {option!r}{hint}")
            dialect.require(*known[option])

    def run(self, shader: Shader, options: Collection[str] = ()) -> bool:
        """Takes a valid shader and leaves one."""
        self.check(shader.dialect, options)
        with located(shader.name, 0):
            if shader.is_glsl and not self.takes_glsl:
                raise ShaderError(f"it is a glsl interface; run glsl_to_nir before {self.name}")
            if self.takes_glsl and not shader.is_glsl:
                raise ShaderError(f"it is NIR already; {self.name} takes a text that begins: glsl {shader.stage}")
            progress = self.lower(shader, options)
        validate(shader)
        return progress
