"""What a step brings, fixes and leaves undecided, and that rechecking a part equals checking all."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nir_replay.model import File, Index, Intrinsic, Snapshot, Source, Step, StepConflictError, Unread, diff
from nir_replay.model.checks import Checks
from nir_replay.replay.checking.rule import rule
from nir_replay.replay.engine import Engine

BOUND = Checks(field_enums={"box.kind": "shape"})


@pytest.fixture(scope="module")
def read(read_c):
    return cache(read_c)


def box(last=3, field="unsigned kind:2", record="box", enum="shape"):
    return f"enum {enum} {{ DOT, LINE, LARGE = {last} }}; struct {record} {{ int id; {field}; int tail; }};"


def advance(engine, snapshot, commit):
    step = diff(engine.state, snapshot)
    return engine.advance(Step(step.edits, step.renames, commit))


def subjects(findings):
    return [each.subject for each in findings]


def test_a_change_to_the_enum_alone_brings_and_fixes_the_finding(read):
    engine = Engine(read(box(3)), BOUND)
    assert subjects(advance(engine, read(box(4)), "a").brought) == ["box.kind"]
    assert subjects(advance(engine, read(box(3)), "b").fixed) == ["box.kind"]
    advance(engine, read(box(4)), "c")
    assert [(each.introduced, each.fixed) for each in engine.findings] == [("a", "b"), ("c", None)]


def test_what_was_wrong_before_is_not_brought(read):
    engine = Engine(read(box(4)), BOUND, "start")
    verdict = advance(engine, read(box(4, "char added; int more; unsigned kind:2")), "a")
    assert (verdict.brought, verdict.fixed, verdict.undecided) == ((), (), ())
    assert [each.introduced for each in engine.findings] == ["start"]


@pytest.mark.parametrize(("bits", "is_brought"), [(23, True), (21, False)])
def test_a_standing_finding_is_brought_when_it_gets_worse(read, bits, is_brought):
    engine = Engine(read("struct s { unsigned a:22, _pad:12; };"), Checks(), "start")
    verdict = advance(engine, read(f"struct s {{ unsigned a:{bits}, _pad:12; }};"), "a")
    assert bool(verdict.brought) == is_brought
    assert [(each.introduced, each.fixed) for each in engine.findings] == [("start", None)]


def test_a_finding_is_brought_when_it_spreads_to_another_target(read):
    engine = Engine(read("struct s { void *p; };"), Checks(word_sizes={"s": 8}))
    (brought,) = advance(engine, read("struct s { long p; };"), "a").brought
    assert brought.targets == ("i686-linux-gnu", "x86_64-pc-windows-msvc")


def test_a_note_that_becomes_an_error_is_brought_and_one_that_becomes_a_note_is_fixed(read):
    loose, guarded = (read(f"struct s {{ unsigned a:5; bool b:1; unsigned {name}:26; }};") for name in ("c", "_pad"))
    engine = Engine(loose, Checks(), "start")
    raised, lowered = advance(engine, guarded, "a"), advance(engine, loose, "b")
    assert ([each.severity for each in raised.brought], raised.fixed) == (["error"], ())
    assert ([each.severity for each in lowered.fixed], lowered.brought) == (["error"], ())
    assert [(f.introduced, f.fixed) for f in engine.findings if f.severity == "error"] == [("a", "b")]


@pytest.mark.parametrize(
    ("renamed", "subject"),
    [
        (box(4, "unsigned kind_id:2"), "box.kind_id"),
        (box(4, "struct { unsigned kind:2; } inner"), "box.inner.kind"),
        (box(4, record="box_data"), "box_data.kind"),
        (box(4, enum="shape_kind"), "box.kind"),
    ],
)
def test_a_finding_and_its_binding_follow_a_rename(read, renamed, subject):
    engine = Engine(read(box(4)), BOUND, "start")
    verdict = advance(engine, read(renamed), "a")
    assert (verdict.brought, verdict.fixed, verdict.undecided) == ((), (), ())
    assert [(each.subject, each.introduced, each.fixed) for each in engine.findings] == [(subject, "start", None)]


@pytest.mark.parametrize(
    ("before", "after", "subject"),
    [
        ("enum e { E_A = 7, E_MIX = 7 };", "enum e { E_A = 7, E_MIX_MODE = 7 };", "e.E_MIX_MODE"),
        ("union w { int i; struct { int a:3; }; };", "union w { int i; struct { int a:3; } u; };", "w.u"),
    ],
)
def test_a_finding_follows_an_enumerator_and_an_arm_that_gains_a_name(read, before, after, subject):
    engine = Engine(read(before), Checks(), "start")
    advance(engine, read(after), "a")
    assert [(each.subject, each.introduced, each.fixed) for each in engine.findings] == [(subject, "start", None)]


def test_an_unread_version_neither_opens_nor_closes_a_finding(read):
    engine = Engine(read(box(4)), BOUND, "start")
    verdict = advance(engine, read(box(4, "no_such_type kind:2")), "a")
    assert (verdict.brought, verdict.fixed, len(verdict.undecided)) == ((), (), 1)
    verdict = advance(engine, read(box(4)), "b")
    assert (verdict.brought, verdict.fixed, verdict.undecided) == ((), (), ())
    assert [(each.introduced, each.fixed) for each in engine.findings] == [("start", None)]
    assert [(each.first, each.until) for each in engine.undecided] == [("a", "b")]


def test_what_came_while_unread_is_brought_by_the_step_that_shows_it(read):
    engine = Engine(read(box(3)), BOUND)
    assert not advance(engine, Snapshot([*read(box(4)), Unread("a.h", "bad directive")]), "a").brought
    assert subjects(advance(engine, read(box(4)), "b").brought) == ["box.kind"]


def test_an_error_in_what_was_unread_at_the_start_may_be_old(read):
    engine = Engine(read(box(4, "no_such_type kind:2")), BOUND)
    verdict = advance(engine, read(box(4)), "a")
    assert (verdict.brought, subjects(verdict.undecided)) == ((), ["box.kind"])


@pytest.mark.parametrize(("path", "bears"), [("include/a.h", True), ("include/b.h", False)])
def test_a_standing_doubt_bears_only_on_a_step_that_touches_its_file(path, bears):
    doubt = Unread("a.h: odd", "unknown type", ("odd",))
    engine = Engine(Snapshot([doubt, File(path, "1")]), Checks())
    assert bool(advance(engine, Snapshot([doubt, File(path, "2")]), "a").undecided) == bears


def test_a_step_for_another_state_is_a_conflict(read):
    with pytest.raises(StepConflictError, match="enum shape"):
        Engine(read(box(5)), BOUND).advance(diff(read(box(3)), read(box(4))))


def test_only_what_depends_on_a_change_is_checked_again(read):
    calls = []

    @rule("spy", "note", "record", advice="")
    def spy(record, view):
        calls.append(record.name)
        return [view.enum("shape")][:0] if record.name == "box" else []

    engine = Engine(read(box(3) + "struct other { int a; };"), Checks(), rules=[spy])
    calls.clear()
    advance(engine, read(box(4) + "struct other { int a; };"), "a")
    assert calls == ["box"]


SOURCES = [
    "",
    box(3) + "\n#define SLOTS 1",
    box(4) + "\n#define SLOTS 2",
    box(4, "enum shape kind:3") + "struct io { unsigned a:30, _pad:2; };",
    "struct box { unsigned kind:1; }; typedef struct io { unsigned a:31; } io_t;",
    box(4, "unsigned kind:3") + "struct io { unsigned a:32, b:32; };\n#define SLOTS 2",
]
TABLES = [
    st.sampled_from([Index("io", "struct io"), Index("io", "struct io", 2), Index("io", "int")]),
    st.just(Intrinsic("load", (), None, ("io",))),
    st.sampled_from([Source("pass.c"), Source("pass.c", ("Makefile",))]),
    st.just(File("a/Makefile", "")),
    st.just(File("b/Makefile", "")),
]
VERSIONS = st.tuples(st.sampled_from(SOURCES), *(st.none() | each for each in TABLES))


@given(st.lists(VERSIONS, min_size=2, max_size=6))
def test_rechecking_a_part_equals_checking_afresh(read, versions):
    checks = replace(BOUND, index_limit=("SLOTS",), serialized_records=("box",))
    engine = Engine(Snapshot(), checks)
    for number, (source, *tables) in enumerate(versions):
        snapshot = Snapshot([*read(source), *filter(None, tables)])
        engine.advance(Step(engine.state.edits_to(snapshot), commit=str(number)))
        afresh = Engine(snapshot, checks)
        unchecked = {each.subject for each in afresh.undecided}
        assert {each.subject for each in engine.undecided if not each.until} == unchecked
        # A finding stands while its subject cannot be checked.
        standing = [replace(each, introduced=None) for each in engine.standing if each.subject not in unchecked]
        assert standing == list(afresh.standing)
