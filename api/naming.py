"""Works out which commit a VERSION means, from the recorded line or from a clone."""

import re
from datetime import date
from typing import TYPE_CHECKING

from ..history.catalog import Catalog
from ..model import NirReplayError
from ..model.suggest import did_you_mean

if TYPE_CHECKING:
    from ..history.git import Repository

_ANCESTRY = re.compile(r"(.*?)((?:\^(?![\d{])|\^[01](?!\d)|~\d{0,9})*)", re.DOTALL)
_FIRST_LOOK = 64


class Names:
    """`catalog` is None where the code base is not Mesa, and `repository` where there is no clone."""

    def __init__(self, catalog: Catalog | None, repository: "Repository | None") -> None:
        self._catalog = catalog
        self._repository = repository

    def commit(self, text: str) -> tuple[str, str] | None:
        """Its full hash and its date, or None if it names no commit."""
        found = _ANCESTRY.fullmatch(text)
        assert found
        name, ancestry = found[1], found[2]
        back = sum(int(count or 1) for count in re.findall(r"[\^~](\d*)", ancestry))
        commit = self._named(name)
        if commit is None:
            return None
        place = self.place(commit)
        if self._catalog and place is not None and (back <= place or not self._repository):
            if back > place:
                raise NirReplayError(f"{text} lies before NIR's first commit, {self._catalog.commit(0)[:11]}")
            return self._catalog.commit(place - back), self._catalog.date(place - back)
        assert self._repository
        if not (ancestor := self._repository.resolve(f"{commit}~{back}")):
            raise NirReplayError(f"{text} is not in this clone; if it is shallow, run git fetch --deepen={back}")
        return self._repository.commit(ancestor)[:2]

    def place(self, commit: str) -> int | None:
        """Where a commit stands on the recorded line."""
        return next(iter(self._catalog.find(commit)), None) if self._catalog else None

    def latest(self) -> str | None:
        """The clone's HEAD, unless the record reaches further than it does."""
        head = self._repository and self._repository.resolve("HEAD")
        if self._catalog and (not head or self.place(head) is not None):
            return self._catalog.commit(len(self._catalog) - 1)
        return head

    def last_recorded(self, commit: str) -> str | None:
        """The newest commit of the recorded line on this commit's own first-parent line."""
        if not self._catalog or self.place(commit) is not None:
            return commit if self._catalog else None
        assert self._repository
        for limit in (_FIRST_LOOK, 64 * _FIRST_LOOK, None):
            line = self._repository.line(commit, limit=limit)
            if self.place(line[0].hash) is not None or limit is None:
                recorded = self._catalog.among([each.hash for each in line])
                return next((each.hash for each in reversed(line) if each.hash in recorded), None)
            if len(line) < limit:
                return None
        return None

    def releases(self) -> dict[str, str]:
        """The branch point of each release, oldest first."""
        if not self._catalog:
            return {}
        known = {name: self._catalog.commit(place) for name, place in self._catalog.releases.items()}
        tip = self.latest()
        if self._repository and tip and self.place(tip) is None:
            from ..history.releases import branch_points

            known |= branch_points(self._repository, tip, self.last_recorded(tip))
        return known

    def unknown(self, text: str) -> NirReplayError:
        hint = did_you_mean(text, ["latest", *self.releases()])
        kinds = "a release such as 24.0, a commit, a date, latest, a directory or a header"
        more = "" if self._repository else "\n  branches, tags and commits beyond the recorded history need --repo"
        return NirReplayError(f"unknown version {text!r}{hint}\n  a version is {kinds}{more}")

    def _named(self, name: str) -> str | None:
        catalog, repository = self._catalog, self._repository
        if name == "latest":
            return self.latest()
        if catalog and name in catalog.releases:
            return catalog.commit(catalog.releases[name])
        if re.fullmatch(r"\d+\.\d+", name) and (release := self.releases().get(name)):
            return release
        if re.fullmatch(r"\d{4}-\d\d-\d\d", name):
            return self._on_date(name)
        if repository and (commit := repository.resolve(name)):
            return commit
        places = catalog.find(name.lower()) if catalog else []
        if catalog and len(places) > 1:
            choices = ", ".join(f"{catalog.commit(at)[:11]} ({catalog.date(at)})" for at in places[:6])
            raise NirReplayError(f"{name} begins several commits: {choices}")
        return catalog.commit(places[0]) if catalog and places else None

    def _on_date(self, text: str) -> str | None:
        try:
            day = date.fromisoformat(text)
        except ValueError as error:
            raise NirReplayError(f"{text} is no date: {error}") from None
        tip = self.latest()
        if self._repository and tip and self.place(tip) is None:
            line = self._repository.line(tip, self.last_recorded(tip))
            if commit := next((each.hash for each in reversed(line) if each.date <= text), None):
                return commit
        place = self._catalog.last_on(day) if self._catalog else None
        if self._catalog and place is not None:
            return self._catalog.commit(place)
        first = f", {self._catalog.date(0)}" if self._catalog else ""
        raise NirReplayError(f"{text} lies before the first commit{first}")
