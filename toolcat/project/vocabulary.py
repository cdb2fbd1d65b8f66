"""The owner's words that bear on a search: lines, saved groups and synonyms."""

import os

from toolcat.errors import unknown
from toolcat.groups.saved import Arrangement, tools_by_name
from toolcat.model import Catalog
from toolcat.project.arranging import arrangement_of
from toolcat.project.catalog_files import groups_file_of
from toolcat.project.workspace import Workspace
from toolcat.search.vocabulary import Vocabulary, group_captions


def vocabulary_of(workspace: Workspace, catalog: Catalog, arrangement: Arrangement) -> Vocabulary:
    """Return what a search knows besides the tools. Groups count only once they are saved."""
    captions = [] if arrangement.is_proposal else group_captions(arrangement.groups)
    return Vocabulary(arrangement.lines, team_synonyms(workspace, catalog), captions)


def team_synonyms(workspace: Workspace, catalog: Catalog) -> list[tuple[str, ...]]:
    """Return the synonyms that the configuration or a team's own rule lists, under any rule."""
    settings = workspace.settings(catalog)
    options = dict(settings.options)
    if settings.rule_folders:
        from toolcat.linting.rules import load_rules

        rules = load_rules(settings.rule_folders).values()
        options = {rule.id: {**rule.options, **options.get(rule.id, {})} for rule in rules}
    return [tuple(group) for each in options.values() for group in each.get("synonyms", ())]


def saved_arrangement(workspace: Workspace, catalog: Catalog) -> Arrangement:
    """Return what the owner has saved or configured. Without a groups file, it has no groups."""
    path = groups_file_of(workspace, catalog).path
    if not workspace.project.isolated and os.path.exists(path):  # noqa: PTH110 - Path.exists can raise
        return arrangement_of(workspace, catalog)
    settings, named = workspace.settings(catalog).index, tools_by_name(catalog)
    for name in settings.pinned:
        if name not in named and not catalog.has_siblings and not workspace.paths:
            workspace.warn(f"{workspace.project.file}: {unknown('tool', name, (tool.id for tool in catalog.tools))}")
    lines = {named[name]: line for name, line in settings.lines.items() if name in named}
    return Arrangement([], lines, frozenset(named[name] for name in settings.pinned if name in named))
