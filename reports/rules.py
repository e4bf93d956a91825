"""Writes docs/rules.md from the rules themselves."""

from ..replay.rules import RULES

_INTRODUCTION = """# Rules

`replay` checks every rule at every version. `check` fails on the errors that a change brings in: new ones, and
standing ones that it makes worse or spreads to another target. Warnings and notes never fail it.

The rules know no names. They read the declarations, their layout on each target, and the profile keys in
[checks.md](checks.md). What a rule cannot read is undecided, and never counts as passed.

A finding's subject is a record, `record.member`, `enum.ENUMERATOR`, an intrinsic or a file. It keeps its identity
through renames, and goes by its latest name. One that was fixed has the numbers of the commit that brought it.

This page is made from the docstrings in `replay/rules/`:

```sh
python -m nir_replay.reports.rules > docs/rules.md
```

| Rule | Highest severity | What holds |
|---|---|---|"""


def rules_page() -> str:
    rows = [f"| [`{rule.id}`](#{rule.id}) | {rule.severity} | {rule.summary} |" for rule in RULES]
    sections = [f"\n## {rule.id}\n\n{rule.summary}\n\n{rule.text}" for rule in RULES]
    return "\n".join([_INTRODUCTION, *rows, *sections])


if __name__ == "__main__":
    print(rules_page())
