"""`enum pipe_format`, which NIR's records hold and which Mesa generates from a table of formats."""

import re
from typing import NamedTuple

from .sandbox import TableError

_ENTRY = re.compile(r"^- name: *(\w+)((?:\n(?!- ).*)*)", re.MULTILINE)
_NUMBER_KINDS = ("UINT", "SINT", "FLOAT", "UNORM", "SNORM", "USCALED", "SSCALED", "FIXED")
_COMPRESSIONS = ("s3tc", "rgtc", "etc", "bptc", "astc", "atc", "fxt1")


class _Format(NamedTuple):
    name: str
    layout: str
    colorspace: str


def _property(entry: str, key: str) -> str:
    found = re.search(rf"^  {key}: *(\w+)", entry, re.MULTILINE)
    return found[1] if found else ""


def _vertex_names() -> list[str]:
    plain = [
        "".join(f"{channel}{bits}" for channel in "RGBA"[:count]) + f"_{kind}"
        for bits in (64, 32, 16, 8)
        for kind in _NUMBER_KINDS
        for count in (1, 2, 3, 4)
    ]
    return [
        *plain,
        *(f"{order}_{kind}" for order in ("B8G8R8", "B8G8R8A8") for kind in _NUMBER_KINDS),
        *("A8B8G8R8_USCALED", "A8B8G8R8_SSCALED", "A8R8G8B8_UNORM"),
        *(f"{order}_{kind}" for order in ("R10G10B10A2", "B10G10R10A2") for kind in _NUMBER_KINDS),
        "R11G11B10_FLOAT",
    ]


def format_enum(table: str) -> str:
    """The enum as C. Formats are numbered group by group, and each group's ends have names."""
    formats = [
        _Format(name, _property(rest, "layout"), _property(rest, "colorspace")) for name, rest in _ENTRY.findall(table)
    ]
    if not formats:
        raise TableError("it lists no format")
    groups = {
        "VERTEX": _vertex_names(),
        "YUV": [each.name for each in formats if each.colorspace == "YUV"],
        "COMPR": [
            each.name
            for layout in _COMPRESSIONS
            for colorspace in ("RGB", "SRGB")
            for each in formats
            if (each.layout, each.colorspace) == (layout, colorspace)
        ],
        "ZS": [each.name for each in formats if each.colorspace == "ZS"],
        "": [each.name for each in formats],
    }
    left = {each.name for each in formats} - {"NONE"}
    items = ["NONE"]
    for group, candidates in groups.items():
        names = [name for name in candidates if name in left]
        left.difference_update(names)
        if group and len(names) > 1:
            names.insert(1, f"{group}_START = PIPE_FORMAT_{names[0]}")
            names.append(f"{group}_END = PIPE_FORMAT_{names[-1]}")
        items += names
    return "#pragma once\nenum pipe_format {" + "".join(f"PIPE_FORMAT_{item}," for item in (*items, "COUNT")) + "};"
