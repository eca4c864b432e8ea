"""Draws random `for` blocks, as text that is both Python and a worksheet."""

import itertools
import random
from dataclasses import dataclass, field

import numpy as np

DTYPES = ["float32", "float32", "float64", "int64", "int32", "float16", "int16"]


@dataclass
class Block:
    """A block, the arrays that it uses, and the counters of each of its steps."""

    heads: list = field(default_factory=list)
    counters: list = field(default_factory=list)
    arrays: dict = field(default_factory=dict)
    views: list = field(default_factory=list)
    target: str = ""
    statement: str = ""
    parallel: int | None = None

    def text(self, statement=None):
        rows = [*self.heads, statement or self.statement]
        return "\n".join("    " * depth + row for depth, row in enumerate(rows))

    def steps(self):
        """Lists the values of the counters at each step, as Python counts them."""
        found = []
        exec(self.text(f"found.append(({', '.join(self.counters)},))"), {"found": found, "prange": range})
        return found


class BlockGenerator:
    def __init__(self, seed, library):
        self.dice = random.Random(f"loops {seed}")
        self.cells = np.random.default_rng(self.dice.getrandbits(32))
        self.prefix = "np" if library == "numpy" else "torch"
        self.block = Block()
        self.dtype = self.dice.choice(DTYPES)
        self.names = iter("abcdefghmnpqrsuvwxyz")

    def draw(self):
        block, dice = self.block, self.dice
        depth = dice.randint(1, 4)
        block.parallel = dice.randrange(depth) if dice.random() < 0.35 else None
        for loop, counter in enumerate(dice.sample(["i", "j", "k", "i0"], depth)):
            block.heads.append(f"for {counter} in {self.range_of(loop == block.parallel)}:")
            block.counters.append(counter)
        self.points = np.array(block.steps()).reshape(-1, depth)
        block.target = self.cell(self.dtype, "t")
        sign = dice.choice(["=", "=", "+=", "+=", "-=", "*="])
        block.statement = f"{block.target} {sign} {self.value(dice.choice([0, 1, 1, 2, 3]))}"
        return block

    def range_of(self, is_parallel):
        dice, outer = self.dice, self.block.counters
        length, step = dice.choice([1, 2, 3, 3, 4, 5]), dice.choice([1, 1, 1, 2, -1, -2])
        start = dice.choice(outer) if outer and dice.random() < 0.25 else str(dice.choice([0, 0, 0, 1, 3]))
        bounds = str(length) if (start, step) == ("0", 1) else f"{start}, {start} + {length * step}, {step}"
        text = f"{'prange' if is_parallel else 'range'}({bounds})"
        return f"reversed({text})" if dice.random() < 0.15 else text

    def subscript(self):
        """Returns an affine subscript that is never negative, and the extent that it needs."""
        dice, counters = self.dice, self.block.counters
        moving = dice.sample(range(len(counters)), min(len(counters), dice.choice([0, 1, 1, 1, 1, 2])))
        factors = [dice.choice([1, 1, 1, 2, -1, 5]) for _ in moving]
        values = self.points[:, moving] @ np.array(factors, int)
        shift = dice.choice([0, 0, 1]) - values.min()
        terms = [counters[k] if f == 1 else f"{f} * {counters[k]}" for k, f in zip(moving, factors, strict=True)]
        return " + ".join(terms + [str(shift)] * int(shift != 0 or not terms)), values.max() + shift + dice.randint(
            1, 2
        )

    def cell(self, dtype, name=None, below=None):
        dice = self.dice
        name = name or next(self.names)
        subscripts = [self.subscript() for _ in range(dice.randint(1, 3))]
        if below is None and dice.random() < 0.15:
            subscripts[dice.randrange(len(subscripts))] = (self.cell("int64", below=4), 4)
        shape = [extent for _, extent in subscripts]
        is_transposed = len(shape) == 2 and dice.random() < 0.4
        cells = self.cells.standard_normal(shape[::-1] if is_transposed else shape) * 3
        self.block.arrays[name] = (self.cells.integers(below, size=cells.shape) if below else cells).astype(dtype)
        if is_transposed:
            self.block.views.append(f"{name} = {name}.T")
        return name + "[" + dice.choice([", ", ", ", "]["]).join(text for text, _ in subscripts) + "]"

    def value(self, depth):
        dice, xp = self.dice, self.prefix
        is_float = "float" in self.dtype
        if depth == 0:
            kind = dice.random()
            if kind < 0.12:
                return self.block.target
            return self.cell(self.dtype if kind < 0.85 or not is_float else dice.choice(DTYPES))
        forms = ["{a} + {b}", "{a} * {b}", "{a} * {b}", "({a}) - ({b})", "({a}) * {number}", "{number} - ({a})"]
        forms += [f"{xp}.maximum({{a}}, {{b}})", f"{xp}.where({{a}} > {{number}}, {{b}}, {{number}})", "abs({a})"]
        forms += (
            ["({a}) / 4", "({a}) * 0.1", "{number} / (abs({a}) + 1)", "({a}) / (abs({b}) + 1)"]
            if is_float
            else ["({a}) % 7", "({a}) // 3"]
        )
        form = dice.choice(forms)
        parts = {key: self.value(dice.randrange(depth)) for key in "ab" if f"{{{key}}}" in form}
        first, second = dice.choice(self.block.counters), dice.choice(self.block.counters)
        numbers = ["2", "3", first, f"({first} * {second} % 5)", f"(10 * {first} + {second})"]
        return form.format(number=dice.choice(numbers + ["1.5", f"({first} / 3)"] * is_float), **parts)


def has_race(block, steps, addresses):
    """Returns whether two iterations of the prange write one cell within one turn of the loops around it."""
    writers = {}
    for counters, address in zip(steps, addresses, strict=True):
        iteration = counters[block.parallel]
        if writers.setdefault((counters[: block.parallel], address), iteration) != iteration:
            return True
    return False


def shared_lines(block, steps, addresses, workers, cells_per_line):
    """Counts the 64-byte lines that more than one worker writes."""
    writers = {}
    pairs = zip(steps, addresses, strict=True)
    for _, turn in itertools.groupby(pairs, lambda pair: pair[0][: block.parallel]):
        writes = [(counters[block.parallel], address) for counters, address in turn]
        iterations = list(dict.fromkeys(iteration for iteration, _ in writes))
        shares = np.array_split(iterations, workers)
        for iteration, address in writes:
            worker = next(k for k, share in enumerate(shares) if iteration in share)
            writers.setdefault(address // cells_per_line, set()).add(worker)
    return sum(len(some) > 1 for some in writers.values())
