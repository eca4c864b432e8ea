"""Draws cases from the templates, and runs them in their library."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import einops
import numpy as np
import torch

from calls.fields import Fields
from calls.templates import TOPICS
from generator.dice import Dice

MODULES = {"np": np, "torch": torch, "F": torch.nn.functional, "einops": einops, "math": math}

# What the libraries raise for an impossible call, and `random` for an empty choice. The case is then drawn again.
REJECTIONS = (ArithmeticError, AssertionError, IndexError, RuntimeError, TypeError, ValueError)
ATTEMPTS = 300


@dataclass
class Case:
    lines: list[str]
    values: dict  # what the library leaves in each name: a tensor, a number, a dtype or None
    has_free_strides: bool
    rejected: Sequence[str] = ()  # the lines of an earlier draw, for which the library raised an error

    def __str__(self):
        return "\n    ".join(self.lines)


def owner_of(name):
    """Returns the prefix that all names of a case share."""
    return re.search(r"\b[nt]\d+_", name)[0]


def run(lines, prefix):
    """Runs the lines, and appends others that give each item of a tuple, and its length, a name."""
    scope = dict(MODULES)
    with warnings.catch_warnings(action="ignore"):
        exec("\n".join(lines), scope)
    values, waiting = {}, [(name, value) for name, value in scope.items() if name.startswith(prefix)]
    for name, value in waiting:
        if isinstance(value, tuple | list):
            lines += [f"{name}_len = len({name})", *(f"{name}_{k} = {name}[{k}]" for k in range(len(value)))]
            waiting += [(f"{name}_len", len(value)), *((f"{name}_{k}", item) for k, item in enumerate(value))]
        else:
            values[name] = value
    return values


def draw_case(dice, template, library, prefix):
    lines = []
    for _ in range(ATTEMPTS):
        rejected = lines
        fields = Fields(dice, library, prefix)
        try:
            *statements, result = fields.fill(template.text).split("; ")
            lines = [*fields.inputs, *statements, f"{prefix}r = {result}"]
            return Case(lines, run(lines, prefix), template.has_free_strides or fields.has_free_strides, rejected)
        except REJECTIONS as error:
            last = error
    raise AssertionError(f"{library} rejects every case of {template.text}") from last


def draw_cases(topic, library, seed, draws):
    """Returns so many cases of each template by their prefixes. A template's cases do not depend on the others."""
    cases = {}
    for template in TOPICS[topic][library]:
        dice = Dice(f"{seed} {template.text}")
        for _ in range(draws):
            prefix = f"{library[0]}{len(cases)}_"
            cases[prefix] = draw_case(dice, template, library, prefix)
    return cases
