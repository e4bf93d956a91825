"""NIR's tables and what is generated from them, on an invented miniature."""

import subprocess
import sys

import pytest

from nir_replay.history.indexing import read_snapshot
from nir_replay.history.nir import sandbox
from nir_replay.history.reader import Reader
from nir_replay.history.tree import MemoryTree
from nir_replay.model import Index, Intrinsic, Opcode
from nir_replay.model.reading import Reading

READING = Reading(headers=("ir/*.h",), nir_folders=("ir",), build_files=("ir/meson.build",), build_sources=("ir/*.c",))
OPCODES = """
class Row(object):
    def __init__(self, name, count):
        self.name, self.output_size, self.output_type = name, 0, "int"
        self.input_sizes, self.input_types = [0] * count, ["int"] * count
        self.algebraic_properties = "commutative " if count == 2 else ""
opcodes = {}
for count in xrange(1, 3):
    opcodes[count] = Row("spin" + str(3 - count), count)
"""
INTRINSICS = """
class Row(object):
    pass
INTR_INDICES = []
def index(c_data_type, name, size=1):
    row = Row()
    row.c_data_type, row.name, row.size = c_data_type, name, size
    INTR_INDICES.append(row)
    globals()[name.upper()] = row
index("struct tag", "tag", size=2)
row = Row()
row.name, row.src_components, row.dest_components, row.indices = "poke", [0, 1], -1, [TAG]
row.flags, row.sysval = ["NIR_INTRINSIC_A | NIR_INTRINSIC_B"], False
INTR_OPCODES = {"poke": row}
"""
FILES = {
    "ir/nir.h": '#include "nir_opcodes.h"\n#include "nir_intrinsics.h"\nstruct tag { int a, b; };\n',
    "ir/nir_opcodes.py": OPCODES,
    "ir/nir_intrinsics.py": INTRINSICS,
    "ir/meson.build": "files('listed.c')  # 'forgotten.c'\n",
    "ir/listed.c": "",
    "ir/forgotten.c": "",
}


def tree(**changed):
    files = FILES | {f"ir/{name}.py": text for name, text in changed.items()}
    return MemoryTree({path: text.encode() for path, text in files.items()})


def test_tables_give_entries_enums_and_accessors():
    snapshot = read_snapshot(READING, tree())
    assert snapshot.opcodes["spin1"] == Opcode("spin1", 0, "int", (0, 0), ("int", "int"), ("commutative",))
    assert snapshot.enums["nir_op"].values == {
        "nir_op_spin1": 0,
        "nir_op_spin2": 1,
        "nir_last_opcode": 1,
        "nir_num_opcodes": 2,
    }
    assert list(snapshot.intrinsics.values()) == [Intrinsic("poke", (0, 1), None, ("tag",), ("a", "b"))]
    assert list(snapshot.indices.values()) == [Index("tag", "struct tag", 2)]
    assert snapshot.functions["nir_intrinsic_set_tag"].parameters == ("nir_intrinsic_instr *", "struct tag")
    assert {name: each.missing_from for name, each in snapshot.sources.items()} == {
        "listed.c": (),
        "forgotten.c": ("meson.build",),
    }


def test_a_header_can_put_a_function_in_the_place_of_a_generated_macro():
    generator = {"ir/nir_builder_opcodes_h.py": b"_nir_build_"}
    reader = Reader(READING)
    reader.read(MemoryTree(generator, tree()))
    assert reader.snapshot.macros["nir_poke"].arity == 3
    reader.read(MemoryTree(generator | {"ir/own.h": b"#undef nir_poke\nint nir_poke(void);\n"}, tree()))
    assert [each.kind for each in reader.snapshot.named("nir_poke")] == ["function"]


def test_each_table_is_read_again_when_it_changes():
    reader = Reader(READING)
    opcodes, intrinsics = OPCODES.replace("spin", "turn"), INTRINSICS.replace("poke", "prod")
    for changed in ({}, {"nir_intrinsics": intrinsics}, {"nir_intrinsics": intrinsics, "nir_opcodes": opcodes}, {}):
        assert reader.read(tree(**changed))
        assert reader.snapshot == read_snapshot(READING, tree(**changed))


@pytest.mark.parametrize(
    "code",
    [
        "open({path!r}, 'w').write('x')",
        "import pathlib\npathlib.Path({path!r}).write_text('x')",
        "import pathlib\nopcodes[1].name = pathlib.Path({secret!r}).read_text()",
        "import os\nopcodes[1].name = os.environ['TABLE_TEST_VALUE']",
        "import socket",
        "while True: pass",
        "hog = 'x' * (300 << 20)",
        "opcodes[1].name = 'a, b'",
        "opcodes[1].input_sizes = 'many'",
    ],
)
def test_a_table_is_confined_and_then_undecided(tmp_path, monkeypatch, code):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.3)
    monkeypatch.setenv("TABLE_TEST_VALUE", "leaked")
    (tmp_path / "secret").write_text("leaked")
    table = OPCODES + code.format(path=str(tmp_path / "written"), secret=str(tmp_path / "secret"))
    snapshot = read_snapshot(READING, tree(nir_opcodes=table))
    assert "the table cannot be read" in snapshot.unread["nir_opcodes.py"].reason
    assert "leaked" not in repr(list(snapshot))
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    ("code", "said"), [("while True: pass", "time limit exceeded"), ("hog = 'x' * (300 << 20)", "memory limit")]
)
def test_a_table_is_told_which_limit_it_passed(monkeypatch, code, said):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.3)
    with pytest.raises(sandbox.TableError, match=said):
        sandbox.run_table(code, "1")


def test_a_worker_can_run_a_table_after_its_parent_has():
    program = """
from nir_replay.history.isolation import isolated
from nir_replay.history.nir.sandbox import run_table
print(run_table("a = 1", "a"), isolated(run_table, "a = 2", "a"))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.stdout.split() == [b"1", b"2"]
