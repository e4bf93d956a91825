"""Random C headers, as lists of declarations that stay valid when edited."""

from hypothesis import strategies as st

INTEGERS = {"bool": 1, "uint8_t": 8, "short": 16, "unsigned": 32, "int": 32, "uint64_t": 64, "enum mode": 8}
PLAIN = [*INTEGERS, "long", "double", "void *", "word", "struct first"]
PRELUDE = "#include <stdbool.h>\n#include <stdint.h>\n"


@st.composite
def members(draw, names, types, depth=0):
    lines = []
    for name in draw(st.lists(st.sampled_from(names), min_size=1, max_size=6, unique=True)):
        shape = draw(st.sampled_from(["plain", "bits", "bits", "zero", "array", "aligned", "inner"]))
        if shape == "bits":
            type_ = draw(st.sampled_from(sorted(INTEGERS)))
            lines.append(f"{type_} {name}:{draw(st.integers(1, INTEGERS[type_]))};")
        elif shape == "zero":
            lines.append(f"{draw(st.sampled_from(['unsigned', 'uint8_t', 'uint64_t']))} :0; char {name};")
        elif shape == "inner" and depth < 2:
            inner = draw(members([name + each for each in "xyz"], types, depth + 1))
            lines.append(
                f"{draw(st.sampled_from(['struct', 'union']))} {{\n{inner}\n}} {draw(st.sampled_from([name, '']))};"
            )
        else:
            suffix = {
                "array": draw(st.sampled_from(["[3]", "[SLOTS]", "[MODE_LAST]"])),
                "aligned": " __attribute__((aligned(16)))",
            }
            lines.append(f"{draw(st.sampled_from(types))} {name}{suffix.get(shape, '')};")
    return "\n".join(lines)


def record(name, types):
    attribute = st.sampled_from(["", "", "__attribute__((packed))"])
    body = members(list("abcdefg"), types)
    keyword = st.sampled_from(["struct", "struct", "union"]) if name != "first" else st.just("struct")
    return st.builds(lambda k, a, b: f"{k} {a} {name} {{\n{b}\n}};", keyword, attribute, body)


PARTS = [
    st.integers(1, 5).map("#define SLOTS {}".format),
    st.sampled_from(["", "#define TWICE (SLOTS * 2)", "#define TWICE(x) ((x) * 2)"]),
    st.lists(st.sampled_from(["MODE_A,", "MODE_B,", "MODE_C,", "MODE_D = SLOTS + 9,"]), min_size=1, unique=True).map(
        lambda names: f"enum mode {{ {' '.join(names)} MODE_LAST }};"
    ),
    st.sampled_from(["short", "long", "long long"]).map("typedef {} word;".format),
    record("first", PLAIN[:-1]),
    record("second", PLAIN),
    st.sampled_from(
        ["", "int use(word w);", "int use_all(word w);", "static inline word use(struct first *f)\n{\nreturn 0;\n}"]
    ),
]


@st.composite
def header_versions(draw, most=4):
    """Texts that each differ from the one before in one or two declarations."""
    parts = [draw(each) for each in PARTS]
    texts = ["\n".join(parts)]
    for _ in range(draw(st.integers(1, most - 1))):
        for at in draw(st.lists(st.integers(0, len(PARTS) - 1), min_size=1, max_size=2)):
            parts[at] = draw(PARTS[at])
        texts.append("\n".join(parts))
    return texts
