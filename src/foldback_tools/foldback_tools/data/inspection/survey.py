"""One pass over a data set, an episode at a time."""

from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.key_actions import find_key_actions, key_action_rows
from foldback_core.settings import KeyActionSettings
from foldback_learn.dataset import Dataset
from foldback_tools.data.inspection.checks import warnings_of
from foldback_tools.data.inspection.pictures import draw_episode
from foldback_tools.data.inspection.strategies import Strategies
from foldback_tools.data.soundness import read_sound


def survey(dataset: Dataset, only: str | None = None, out: Path | None = None) -> dict[str, Any]:
    """Count and check every episode, or `only` that one. `out` gets pictures and a page."""
    names = [name for name in dataset.names() if only in (None, name)]
    if not names:
        raise bad_input(f"{dataset.folder} has no episode" + (f" named {only!r}" if only else ""))
    counts = Counter(episodes=0, steps=0, picks=0, clouds=0, unreadable=0)
    strategies, warnings, key_actions = Strategies(), [], {}
    for name in tqdm(names, "inspecting", disable=None):
        try:
            episode = read_sound(dataset, name)
        except FoldBackError as error:
            counts["unreadable"] += 1
            warnings.append((name, "unreadable", error.message))
            continue
        keys = find_key_actions(episode.actions, KeyActionSettings())
        found = warnings_of(episode, keys)
        warnings += [(name, *warning) for warning in found]
        strategies.add(name, episode, keys, not any(k in ("units", "garment") for k, _ in found))
        picks = sum(len(key.arms) for key in keys if key.kind == "pick")
        counts.update(episodes=1, steps=len(episode.actions), picks=picks)
        counts.update(clouds=len(episode.observations))
        if only or out:
            key_actions[name] = key_action_rows(episode.actions, keys)
        if out:
            draw_episode(episode, keys, out / f"{name}.png")
    if not counts["episodes"]:
        raise bad_input(f"no episode of {dataset.folder} can be read: {warnings[0][2]}")
    warnings += [] if only else strategies.warnings()
    result = {"garment": dataset.info.garment, "source": dataset.info.source, **counts}
    result["strategies"] = strategies.rows()
    result["warnings"] = [
        {"episode": n, "kind": kind, "message": text} for n, kind, text in warnings
    ]
    if out:
        _write_page(result, key_actions, out / "index.html")
    return result | ({"key_actions": key_actions[only]} if only else {})


def _write_page(result: dict[str, Any], key_actions: dict[str, Any], path: Path) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    page = jinja2.Environment(loader=loader, autoescape=True).get_template("page.html.j2")
    page.stream(result, key_actions=key_actions).dump(str(path), "utf-8", "replace")
