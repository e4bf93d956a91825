"""Every file of the site."""

from collections.abc import Iterator

from ..diff import html as change_report
from ..html import TEMPLATES, page
from . import charts, scripts
from .timeline import Timeline

_ASSETS = ("style.css", "site.css", "page.js", "elements.js", "search.js", "record.js")


def site_files(timeline: Timeline) -> Iterator[tuple[str, str]]:
    """Each with its path."""
    releases = [charts.release(each) for each in timeline.milestones]
    stories = scripts.stories(timeline.history)
    calendar = charts.Calendar(timeline.first_date, timeline.last_date)
    yield (
        "index.html",
        page(
            "index.html",
            name=timeline.name,
            root="",
            timeline=timeline,
            commit_url=timeline.commit_url,
            calendar=calendar,
            releases=releases,
            columns=list(charts.columns(releases)),
            tallest=charts.tallest(releases),
            plots=charts.plots(timeline, calendar),
            spans=charts.spans(timeline, calendar),
            stories=[story for story in stories if not story.removed],
        ),
    )
    yield "record.html", page("record.html", name=timeline.name, root="")
    for milestone, earlier, release, later in zip(
        timeline.milestones, [None, *releases], releases, [*releases[1:], None], strict=False
    ):
        around = {"earlier": earlier, "release": release, "later": later}
        yield (
            release.path,
            change_report.render(milestone.comparison, "release.html", name=timeline.name, root="../", **around),
        )
    for name in _ASSETS:
        yield f"assets/{name}", (TEMPLATES / name).read_text(encoding="utf-8")
    yield "assets/catalog.js", scripts.catalog_script(timeline, stories)
    yield "assets/names.js", scripts.names_script(timeline, releases)
    for number, story in enumerate(stories):
        yield f"records/{number}.js", scripts.record_script(story, timeline)
