from collections.abc import Iterator

from ...model import Index, Layout, Record
from ..checking.rule import Problem, Unchecked, rule
from ..checking.runs import on_each_layout
from ..checking.view import View
from ..checking.words import word_of


@rule("packed-word-size", "error", "record", "index", advice="take the bits from a filler, or declare the new size")
def check(entity: Record | Index, view: View) -> Iterator[Problem | Unchecked]:
    """A packed word has its declared size on every target.

    A struct-typed index is copied in and out of its `const_index` words, and a serializer's union is written
    through its integer arm. Whatever lies past that size is lost, and a static assertion says so only on the
    compiler at hand. The size comes from the index (one 32-bit word, unless its table declares more), from the
    integer arm of a union of bit-fields, or from `word_sizes`.

    Take a new field's bits from the filler, give all the bit-fields one base type, or declare the new size.
    """
    if isinstance(entity, Index):
        name = entity.type_name
        if entity.type.startswith(("struct ", "union ")) and not (view.record(name) or view.record_tagged(name)):
            yield Unchecked(entity.name, f"its type, {entity.type}, is not among the records that were read")
    elif word := word_of(entity, view):

        def of_layout(layout: Layout) -> Iterator[Problem]:
            if 8 * layout.size != word.bits:
                message = f"{entity.name} has size {layout.size}, but {word.declared_by} has size {word.bits // 8}"
                yield Problem(entity.name, message, extent=abs(8 * layout.size - word.bits))

        yield from on_each_layout(entity, of_layout)
