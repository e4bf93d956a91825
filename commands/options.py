"""The options that every command takes."""

import argparse

from ..api import Project


def add_common(parser: argparse.ArgumentParser, *more_formats: str) -> None:
    parser.add_argument("--repo", metavar="PATH", help="a git clone, or its URL")
    parser.add_argument(
        "--profile", metavar="FILE", help="default: nir-replay.toml at the repository's root, else NIR's"
    )
    parser.add_argument(
        "--target", metavar="TRIPLE", action="append", default=[], help="repeatable; default: the profile's"
    )
    parser.add_argument("--format", choices=("text", "json", *more_formats), default="text")


def open_project(options: argparse.Namespace) -> Project:
    return Project(options.repo, options.profile, options.target, progress=True)
