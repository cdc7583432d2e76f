"""Recipes are the TOML files beside this one: a table for each stage, with its `method` and settings.

A recipe with `extends` starts from another. A table with a `method` replaces the inherited one, and a table without
changes its settings.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from ontograft.errors import InputError, suggest
from ontograft.model.recipe import Recipe, Step, Unit
from ontograft.stages.registry import STAGES, build, method_class, traits

DEFAULT_RECIPES: dict[Unit, str] = {"trigger": "graft", "record": "records"}


def recipe_names() -> list[str]:
    return sorted(
        (path.stem for path in Path(__file__).parent.glob("*.toml")),
        key=lambda n: (n not in DEFAULT_RECIPES.values(), n),
    )


def read_recipe(name: str) -> Recipe:
    """A recipe as it is written. No method is imported."""
    if name not in recipe_names():
        raise InputError(f"There is no recipe {name!r}.", f"{suggest(name, recipe_names())} See `ontograft methods`.")
    written = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    steps = dict(read_recipe(written["extends"]).steps) if "extends" in written else {}
    for stage in STAGES:
        settings = written.get(stage, {})
        if "method" in settings:
            steps[stage] = Step(settings.pop("method"), settings)
        else:
            steps[stage] = Step(steps[stage].method, steps[stage].settings | settings)
    return Recipe(name, written["summary"], steps, written.get("unit", "trigger"))


def configure(name: str, changes: Mapping[str, object]) -> Recipe:
    """A recipe with the user's changes, checked, and with every setting spelt out.

    The key `stage` swaps that stage's method, `stage.setting` changes one setting, and `setting` changes it in every
    stage that has it.
    """
    recipe = read_recipe(name)
    methods = {stage: str(changes.get(stage, step.method)) for stage, step in recipe.steps.items()}
    settings = {stage: dict(s.settings) if s.method == methods[stage] else {} for stage, s in recipe.steps.items()}
    offered = [(stage, field) for stage in STAGES for field in method_class(stage, methods[stage]).__struct_fields__]
    # The more specific key wins, whatever the order in which they were given.
    for key in sorted(changes.keys() - set(STAGES), key=lambda key: "." in key):
        targets = [(stage, field) for stage, field in offered if key.replace("-", "_") in (field, f"{stage}.{field}")]
        if not targets:
            choices = ", ".join([*STAGES, *(f"{stage}.{field}" for stage, field in offered)])
            raise InputError(f"The recipe {name!r} has no setting {key!r}.", f"Choose from: {choices}.")
        for stage, field in targets:
            settings[stage][field] = changes[key]
    built = {stage: build(stage, Step(methods[stage], settings[stage])) for stage in STAGES}
    for stage in (stage for stage in STAGES if recipe.unit not in traits(built[stage]).units):
        cause = f"The {stage} method {methods[stage]!r} does not work with --unit {recipe.unit}."
        raise InputError(cause, "Choose another; `ontograft methods` lists them.")
    steps = {stage: Step(methods[stage], msgspec.structs.asdict(built[stage])) for stage in STAGES}
    return Recipe(name, recipe.summary, steps, recipe.unit)
