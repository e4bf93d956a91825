"""With no sources, a patch must give what reading the patched text gives, or be undecided."""

import difflib
import random

import pytest

from nir_replay.history.offline import Draft
from nir_replay.history.offline.store import Outlines, pack_outlines
from nir_replay.history.patches import Patch, read_patches
from nir_replay.history.reader import Reader
from nir_replay.history.tree import MemoryTree, blob_id
from nir_replay.model import NirReplayError
from nir_replay.model.reading import Reading

READING = Reading(
    headers=("lib/*.h",),
    serializers=("lib/save.c",),
    include_dirs=("lib", "util"),
    defines=("NDEBUG",),
    build_files=("lib/meson.build",),
    build_sources=("lib/*.c",),
)
GAP = "\n" * 8
TOY = {
    "util/base.h": "#pragma once\n#define WORDS(n) ((n) / 8)\n#define FLAVOUR 2\n"
    "typedef unsigned short half;\nstruct link { struct link *next; };\n",
    "lib/a.h": f"""#ifndef A_H
#define A_H
#include <stdbool.h>
#include <stdint.h>
#include "base.h"
#ifdef __cplusplus
extern "C" {{
#endif
{GAP}#define LANES 4
{GAP}#define DEPTH 3
{GAP}#define LOOSE 1 + 2
{GAP}#define GETTER(name) \\
   static inline int get_##name(void) \\
   {{ return 0; }}
{GAP}GETTER(one)
{GAP}/* A comment
 * of several
 * lines.
 */
typedef enum {{
   RED,
   GREEN,{GAP}
   BLUE,
   LAST = BLUE,
   COUNT = LAST + 1,
}} colour;
{GAP}typedef struct item {{
   struct link link;
   unsigned kind:3;
   unsigned _pad:29;{GAP}
   half lanes[LANES];
   uint8_t by_colour[COUNT];
   char tree[1 << DEPTH];
#ifndef NDEBUG
   int debug_only;
#endif
#if FLAVOUR > 5
   int flavoured;
#endif
   union {{
      struct {{ bool on:1; }} flags;
      long word;
   }};
}} item;
{GAP}bool many(item *first,
          int second,
          int third,
          int fourth,
          int fifth,
          int sixth);
{GAP}static inline int
twice(int n)
{{
   if (n) {{
      n++;{GAP}
      n += (1 +
            2);
   }}
   return n * 2;
}}
#ifdef __cplusplus
}}
#endif
#endif
""",
    "lib/b.h": '#include "a.h"\nstruct holder { char first; item items[2]; };\n',
    "lib/save.c": '#include "a.h"\n/* Saves. */\nunion packed { unsigned op:9; };\nvoid save(void)\n{\n   put(1);\n}\n',
    "lib/old.c": "int old;\n",
    "lib/meson.build": "files(\n  'old.c',\n  'save.c',\n)\n",
}
_reader = Reader(READING)


def read(files):
    _reader.read(MemoryTree({path: text.encode() for path, text in files.items()}))
    return _reader.snapshot


def draft_of(files):
    base = read(files)
    outlines = Outlines(pack_outlines(base.files.values(), READING, lambda file: files[file.name].encode()))
    return Draft(base, READING, outlines.get)


def diff(old, new, context=3, ids=True):
    text = ""
    for path in sorted({*old, *new}):
        if old.get(path) != new.get(path):
            blobs = (blob_id(side[path].encode())[:9] if path in side else "0" * 9 for side in (old, new))
            names = (f"{mark}/{path}" if path in side else "/dev/null" for mark, side in (("a", old), ("b", new)))
            text += f"diff --git a/{path} b/{path}\n"
            text += "" if path in old else "new file mode 100644\n"
            text += "" if path in new else "deleted file mode 100644\n"
            text += f"index {'..'.join(blobs)}\n" if ids else ""
            sides = (side.get(path, "").splitlines(keepends=True) for side in (old, new))
            text += "".join(difflib.unified_diff(*sides, *names, n=context))
    return text


def patch(text):
    return read_patches(text.encode(), "test.patch").patches[0]


def changed(old, new, path="lib/a.h", files=TOY):
    assert files[path].count(old) == 1
    return files | {path: files[path].replace(old, new)}


def assert_as_read(outcome, files):
    assert outcome.undecided == ()
    assert outcome.snapshot.with_table("file", ()).edits_to(read(files).with_table("file", ())) == ()


@pytest.mark.parametrize("context", [3, 0])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("   unsigned _pad:29;", "   bool flag:1;\n   unsigned _pad:28;"),
        ("LANES 4", "LANES 16"),
        ("   RED,\n", "   RED,\n   ORANGE,\n"),
        ("   RED,\n", "   RED = 7,\n"),
        ("bool on:1;", "bool on:1; uint64_t wide:40;"),
        ("   long word;\n", "   long word;\n   half more[LANES * 3];\n"),
        ("   int fifth,", "   const colour *fifth,"),
        ("            2);", "            3);\n      if (n) { n--; }"),
        (" * of several\n", " * struct fake { int x; };\n"),
        ("int debug_only;", "long debug_only;"),
        ("typedef struct item {", "typedef struct __attribute__((packed)) item {"),
        ("   struct link link;\n", ""),
        ("   unsigned kind:3;\n", "   /* unsigned kind:3; */\n"),
        ("} item;\n", "} item;\n#define ITEM_BYTES (sizeof(item) + DEPTH)\n"),
    ],
)
def test_a_decided_patch_equals_reading_the_patched_text(old, new, context):
    files = changed(old, new)
    assert_as_read(draft_of(TOY).apply(patch(diff(TOY, files, context))), files)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("DEPTH 3", "DEPTH 4", "item.tree depends on DEPTH"),
        ("   long word;\n", "   char word[LOOSE * 2];\n", "macro LOOSE"),
        ("   long word;\n", "   char word[WORDS(64)];\n", "macro WORDS"),
        ("LANES 4\n", "LANES 4\n#define TASTE FLAVOUR\n", "macro FLAVOUR"),
        ("   long word;\n", "#ifdef FLAVOUR\n   long word;\n#endif\n", "conditional"),
        ("   long word;\n", "#\\\nifdef FLAVOUR\n   long word;\n#\\\nendif\n", "conditional"),
        ("int flavoured;", "long flavoured;", "conditional"),
        ("GETTER(one)\n", "GETTER(one)\nGETTER(two)\n", "macro GETTER"),
        ("inline int get_", "inline long get_", "depends on GETTER"),
        ("   long word;\n", "   struct { long word;\n", "leaves a bracket open"),
        ("   long word;\n", "   mystery word;\n", "mystery"),
        ("LANES 4\n", 'LANES 4\n#include "elsewhere.h"\n', "cannot find"),
        ('#include "base.h"\n', "", "removes an #include"),
        ("/* A comment\n", "/* A comment */\n", "cannot be replayed"),
    ],
)
def test_what_cannot_be_known_is_undecided(old, new, why):
    outcome = draft_of(TOY).apply(patch(diff(TOY, changed(old, new))))
    (undecided,) = outcome.undecided
    assert undecided.subject == "lib/a.h"
    assert all(part in undecided.reason for part in ("hunk 1 ", why, "--repo settles it"))
    assert outcome.snapshot == read(TOY)


def test_an_include_never_reaches_the_disk(tmp_path):
    (tmp_path / "outside.h").write_text("struct outside { int x; };\n")
    files = changed("LANES 4\n", f'LANES 4\n#include "{tmp_path}/outside.h"\n')
    outcome = draft_of(TOY).apply(patch(diff(TOY, files)))
    assert outcome.undecided
    assert "outside" not in outcome.snapshot.records


def test_a_series_builds_on_its_own_lines_and_places_follow():
    first = changed("   unsigned kind:3;\n", "   int added;\n   unsigned kind:3;\n")
    second = changed("int added;", "char added[LANES];", files=first)
    third = changed("LANES 4", "LANES 9", files=second) | {"lib/c.h": "#pragma once\nstruct c { item i; };\n"}
    draft = draft_of(TOY)
    for old, new in ((TOY, first), (first, second), (second, third)):
        outcome = draft.apply(patch(diff(old, new)))
        assert_as_read(outcome, new)
        assert outcome.notes == ()
    lines = third["lib/a.h"].splitlines()
    for subject, text in (
        ("item.added", "added["),
        ("item.lanes", "lanes["),
        ("colour.BLUE", "BLUE,"),
        ("many", "many("),
    ):
        path, line = outcome.places[subject]
        assert path == "lib/a.h"
        assert text in lines[line - 1]
    assert "lib/c.h" in draft.paths


def test_after_an_undecided_patch_only_other_files_are_decided():
    first = changed("FLAVOUR 2", "FLAVOUR 9", "util/base.h")
    second = changed("LANES 4", "LANES 9", files=first)
    draft = draft_of(TOY)
    assert "included file" in draft.apply(patch(diff(TOY, first))).undecided[0].reason
    assert "comes after test.patch" in draft.apply(patch(diff(first, second))).undecided[0].reason
    outcome = draft.apply(patch(diff(second, changed("old;", "older;", "lib/old.c", second))))
    assert (outcome.undecided, outcome.uncovered) == ((), ("lib/old.c",))


@pytest.mark.parametrize(("line", "missing"), [("  'new.c',\n", ()), ("  # 'new.c',\n", ("meson.build",))])
def test_sources_follow_the_build_list(line, missing):
    files = changed("  'old.c',\n", line, "lib/meson.build") | {"lib/new.c": "long fresh;\n"}
    del files["lib/old.c"]
    outcome = draft_of(TOY).apply(patch(diff(TOY, files)))
    assert_as_read(outcome, files)
    assert outcome.snapshot.sources["new.c"].missing_from == missing


@pytest.mark.parametrize(("old", "new", "differs"), [("put(1)", "put(2)", True), ("Saves.", "Writes.", False)])
def test_the_serializers_digest_follows_its_code(old, new, differs):
    outcome = draft_of(TOY).apply(patch(diff(TOY, changed(old, new, "lib/save.c"))))
    assert (outcome.snapshot.files["lib/save.c"].code_digest != read(TOY).files["lib/save.c"].code_digest) == differs


def test_a_displaced_hunk_is_placed_by_its_context():
    other = changed("#define A_H\n", "#define A_H\n\n\n")
    text = diff(other, changed("kind:3", "kind:2", files=other), ids=False)
    outcome = draft_of(TOY).apply(patch(text))
    assert_as_read(outcome, changed("kind:3", "kind:2"))
    assert "offset -2" in outcome.notes[0]


def test_a_patch_for_other_text_is_refused():
    other = changed("kind:3", "sort:3")
    with pytest.raises(NirReplayError, match=r"hunk 1 of lib/a\.h matches nowhere"):
        draft_of(TOY).apply(patch(diff(other, changed("_pad:29", "_pad:28", files=other))))
    with pytest.raises(NirReplayError, match="already applied"):
        draft_of(other).apply(patch(diff(TOY, other)))


def test_a_second_diff_of_a_file_is_not_lost():
    first = changed("kind:3", "kind:2")
    second = changed("LANES 4", "LANES 9", files=first)
    (one,), (two,) = (patch(diff(*pair)).files for pair in ((TOY, first), (first, second)))
    assert draft_of(TOY).apply(Patch("both", "", "", "", (one, two))).undecided


def test_headers_may_go_and_sources_may_not_come_twice():
    more = TOY | {"lib/c.h": "#ifndef C_H\n#define C_H\nstruct c { item i; };\n#endif\n"}
    assert_as_read(draft_of(more).apply(patch(diff(more, TOY))), TOY)
    assert_as_read(draft_of(TOY).apply(patch(diff(TOY, more))), more)
    with pytest.raises(NirReplayError, match=r"creates lib/old\.c, which exists"):
        draft_of(TOY).apply(patch(diff({}, {"lib/old.c": "int old;\n"})))


def test_a_patch_cut_inside_its_last_line_is_not_taken_for_another():
    text = diff(TOY, TOY | {"lib/b.h": TOY["lib/b.h"] + "#define LIMIT 128\n"})
    assert "cut short" in draft_of(TOY).apply(patch(text[:-2])).undecided[0].reason
    with pytest.raises(NirReplayError, match="truncated"):
        draft_of(TOY).apply(patch(diff(TOY, TOY | {"lib/c.h": "#define LIMIT 128\n"})[:-2]))


WIDTHS = {"bool": 1, "char": 8, "unsigned short": 16, "unsigned": 32, "int": 32, "uint64_t": 64, "enum e": 8}


def random_member(chance, name, held, depth=0):
    type_, kind = chance.choice(list(WIDTHS)), chance.random()
    if kind < 0.4:
        return [f"{type_} {name}:{chance.randint(1, WIDTHS[type_])};"]
    if kind < 0.5:
        return [f"{type_} :{chance.randint(0, 1)}; /* filler */"]
    if kind < 0.6:
        return [f"{type_} {name}[{chance.choice(['3', 'N', 'N + 1', 'E_COUNT', 'N][2'])}], *{name}_too;"]
    if kind < 0.68:
        return [f"{type_} {name} __attribute__((aligned({chance.choice([8, 16])})));"]
    if kind < 0.8 and depth < 2:
        inner = [line for at in "ab" for line in random_member(chance, name + at, held, depth + 1)]
        return [chance.choice(["struct {", "union {"]), f"char {name}_;", *inner, chance.choice(["};", f"}} {name};"])]
    return [f"{chance.choice([type_, 'double', 'long', 'void *', *held])} {name};"]


def random_header(chance):
    lines = ["#include <stdbool.h>", "#include <stdint.h>", "#define N 2", "enum e {", "E_A,", "E_B,", "E_COUNT", "};"]
    for number in range(4):
        held = [f"r{each}" for each in range(number)]
        body = [line for at in range(6) for line in random_member(chance, f"m{at}", held)]
        attribute = chance.choice(["", "", "__attribute__((packed))", "__attribute__((aligned(16)))"])
        record = [f"typedef {chance.choice(['struct', 'struct', 'union'])} {attribute} {{", "char c;", *body]
        record += [f"}} r{number};", ""]
        lines += ["#pragma pack(push, 2)", *record, "#pragma pack(pop)"] if chance.random() < 0.2 else record
    return lines


def random_edit(chance, lines, name):
    lines = list(lines)
    members = [at for at, line in enumerate(lines) if line.endswith((";", "*/")) and not line.startswith("}")]
    at, kind = chance.choice(members), chance.random()
    if kind < 0.1:
        lines[2] = f"#define N {chance.randint(3, 9)}"
    elif kind < 0.2:
        lines.insert(5, f"E_{name},")
    elif kind < 0.35:
        del lines[at]
    else:
        lines[at : at + (kind < 0.6)] = random_member(chance, name, [])
    return lines


def test_random_records_and_edits():
    chance, decided, tried = random.Random(3), 0, 0
    for _ in range(25):
        lines = random_header(chance)
        old = {"lib/a.h": "\n".join(lines) + "\n"}
        draft = draft_of(old)
        for step in range(3):
            lines = random_edit(chance, lines, f"new{step}")
            new = {"lib/a.h": "\n".join(lines) + "\n"}
            if new != old:
                outcome = draft.apply(patch(diff(old, new, chance.choice([0, 1, 3]))))
                tried, decided, old = tried + 1, decided + (not outcome.undecided), new
                if not outcome.undecided:
                    assert_as_read(outcome, new)
    assert decided >= 0.9 * tried > 50
