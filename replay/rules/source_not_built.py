from collections import Counter
from collections.abc import Iterator

from ...model import Source
from ..checking.rule import Problem, rule
from ..checking.view import View


@rule("source-not-built", "error", "source", advice="add the file to the build's list")
def check(source: Source, view: View) -> Iterator[Problem]:
    """Every source file is listed in the build.

    A new pass whose file is not listed is never compiled, and its first caller fails to link. With two build
    systems, only the one that the author does not use breaks. `build_sources` names the sources and `build_files`
    the lists; lists of one name count as one build, and a source need be in only one of them.

    Add the file to each build's list.
    """
    missing = [name for name, count in Counter(source.missing_from).items() if count >= view.files_named(name)]
    if missing:
        yield Problem(source.name, f"{source.name} is not listed in {' or '.join(missing)}", extent=len(missing))
