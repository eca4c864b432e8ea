"""Fills in the fields of a template."""

import math
import re

from calls.templates import first_field, split_outside_braces
from generator.views import draw_slice, index_text

INTEGERS = ["int8", "uint8", "int16", "int32", "int64", "int64"]
FLOATS = ["float16", "float32", "float32", "float64"]
ONLY_IN = {"numpy": (["uint16", "uint32", "uint64"], []), "torch": ([], ["bfloat16"])}
TENSORS = ["any", "float", "wide", "int", "bool", "odd", "natural", "distinct", "like", "index", "signed"]


class Fields:
    """The random choices of one case. Each method without arguments is the field of that name."""

    def __init__(self, dice, library, prefix):
        self.dice, self.library, self.prefix = dice, library, prefix
        self.module = "np" if library == "numpy" else "torch"
        self.integers, self.floats = INTEGERS + ONLY_IN[library][0], FLOATS + ONLY_IN[library][1]
        self.inputs = []  # the lines that make the tensors
        self.has_free_strides = False
        self.letters = {}
        self.batch = self.draw_shape([0, 0, 1, 1, 2])
        # Those of the first tensor.
        self.own_shape, self.own_dtype, self.own_axis = None, None, 0

    def fill(self, text):
        if "{" not in text:
            return text
        before, field, after = first_field(text)
        return before + self.field(field) + self.fill(after)

    def field(self, text):
        choices = split_outside_braces(text, "|")
        kind, _, shape = text.partition(":")
        if len(choices) > 1:
            return self.fill(self.dice.choice(choices))
        if bounds := re.fullmatch(r"(-?\d+)\.\.(\d+)", text):
            return str(self.dice.randint(*map(int, bounds.groups())))
        if kind in TENSORS:
            return self.tensor(kind, self.shape_for(self.fill(shape)))
        return str(self.letter(text) if len(text) == 1 and text not in "xvw" else getattr(self, text)())

    def draw_extent(self):
        return self.dice.choice([0] + [1, 2, 2, 3, 3, 4] * 4)

    def draw_shape(self, ranks=(0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4)):
        return tuple(self.draw_extent() for _ in range(self.dice.choice(ranks)))

    def letter(self, name):
        return self.letters.setdefault(name, self.dice.randint(3, 6) if name.isupper() else self.draw_extent())

    def narrowed(self, shape):
        """Returns a shape that broadcasts to this one."""
        if self.dice.chance(0.5):
            return shape
        return tuple(self.dice.choice([1, n, n]) for n in shape[self.dice.randint(0, len(shape)) :])

    def shape_for(self, text):
        own = self.own_shape
        if text == "*" or (not text and own is None):
            return self.draw_shape()
        if text in ("", "="):
            return own if text else self.narrowed(own)
        if text == "~":
            return tuple(self.draw_extent() if k == self.own_axis % len(own) else n for k, n in enumerate(own))
        shape = ()
        for item in text.split():
            if item == "...":
                shape += self.batch if own is None else self.narrowed(self.batch)
            elif item != "()":
                shape += (math.prod(int(each) if each.isdigit() else self.letter(each) for each in item.split("*")),)
        return shape

    def draw_dtype(self, kind):
        fitting = {"int": self.integers, "bool": ["bool"], "like": [self.own_dtype], "wide": ["float32", "float64"]}
        fitting |= dict.fromkeys(["float", "odd"], self.floats) | {"distinct": self.floats + self.integers}
        fitting |= dict.fromkeys(["index", "signed"], ["int64", "int64", "int32"])
        return self.dice.choice(fitting.get(kind, ["bool", *self.integers, *self.floats, *self.floats]))

    def draw_cells(self, kind, dtype, count, extent):
        """Floats are quarters, so that sums and products are exact in any order."""
        dice = self.dice
        if kind == "distinct":
            return dice.sample(range(128), count)
        if kind in ("index", "signed"):
            return [dice.randrange(-extent if kind == "signed" else 0, extent) for _ in range(count)]
        if dtype == "bool":
            return [dice.chance(0.5) for _ in range(count)]
        cells = [dice.randint(0 if kind == "natural" or dtype[0] == "u" else -8, 8) for _ in range(count)]
        special = ['float("nan")', 'float("inf")', 'float("-inf")'] if kind == "odd" else []
        return [dice.choice([cell / 4] * 12 + special) for cell in cells] if "float" in dtype else cells

    def tensor(self, kind, shape, extent=None):
        """Adds an input whose axes may be permuted, stepped, flipped and broadcast, and returns its name."""
        dice, rank, dtype = self.dice, len(shape), self.draw_dtype(kind)
        if self.own_shape is None:
            self.own_shape, self.own_dtype, self.own_axis = shape, dtype, dice.randrange(-rank, rank) if rank else 0
        spreads = kind != "distinct" and dice.chance(0.15)
        stored = [1 if spreads and dice.chance(0.5) else n for n in shape]
        steps = [1] * rank
        if rank and dice.chance(0.3):
            steps[dice.randrange(rank)] = dice.choice([2, -1] if self.library == "numpy" else [2])
        order = (0, 2, 3, 1) if rank == 4 and dice.chance(0.3) else range(rank)
        order = dice.permutation(rank) if dice.chance(0.45) else order
        base = tuple(stored[axis] * abs(steps[axis]) for axis in order)

        cells = ", ".join(map(str, self.draw_cells(kind, dtype, math.prod(base), extent or self.extent())))
        maker, permute = ("array", "transpose") if self.library == "numpy" else ("tensor", "permute")
        text = f"{self.module}.{maker}([{cells}], dtype={self.module}.{dtype}).reshape({base})"
        if list(order) != sorted(order):
            text += f".{permute}({tuple(order.index(axis) for axis in range(rank))})"
        if steps != [1] * rank:
            text += f"[{', '.join({1: ':', 2: '1::2', -1: '::-1'}[step] for step in steps)}]"
        if tuple(stored) != shape:
            text = f"{self.module}.broadcast_to({text}, {shape})"
        # The strides of an empty tensor and of an axis of extent 1 are free, and so is what follows from them.
        # The libraries sort such an axis among the broadcast ones, and PyTorch tells channels_last by it.
        is_ambiguous = tuple(stored) != shape or (self.library == "torch" and rank == 4)
        self.has_free_strides |= 0 in shape or (1 in shape and is_ambiguous)
        name = f"{self.prefix}{len(self.inputs)}"
        self.inputs.append(f"{name} = {text}")
        return name

    def x(self):
        """The first tensor again."""
        return f"{self.prefix}0"

    def v(self):
        return f"{self.prefix}v"

    def w(self):
        return f"{self.prefix}w"

    def flag(self):
        return self.dice.chance(0.5)

    def number(self):
        return self.dice.choice([0, 1, 2, 3, -2, 0.5, 2.0, True])

    def dtype(self):
        return f"{self.module}.{self.draw_dtype('any')}"

    def floating(self):
        return f"{self.module}.{self.draw_dtype('float')}"

    def axis(self):
        """The same axis of the first tensor throughout the case. `extent`, `at`, `index` and `~` refer to it."""
        return self.own_axis

    def other(self):
        """Any axis of the first tensor."""
        rank = max(len(self.own_shape), 1)
        return self.dice.randrange(-rank, rank)

    def axes(self):
        rank = len(self.own_shape)
        chosen = self.dice.sample(range(rank), self.dice.randint(0, rank))
        return tuple(axis - self.dice.choice([0, rank]) for axis in chosen)

    def permutation(self):
        return self.dice.permutation(len(self.own_shape))

    def extent(self):
        return self.own_shape[self.own_axis] if self.own_shape else 1

    def at(self):
        return self.dice.randrange(-self.extent(), self.extent())

    def counts(self):
        return [self.dice.randint(0, 2) for _ in range(self.extent())]

    def shape(self):
        return self.draw_shape()

    def regrouped(self):
        """Another shape with as many cells as the first tensor."""
        shape = [1]
        for n in self.own_shape if self.dice.chance(0.7) else self.own_shape[::-1]:
            shape[-1:] = self.dice.choice([[shape[-1] * n], [shape[-1], n]])
        if self.dice.chance(0.3):
            shape[self.dice.randrange(len(shape))] = -1
        return tuple(shape)

    def wider(self):
        """A shape that the first tensor broadcasts to."""
        return self.batch + tuple(self.draw_extent() if n == 1 else n for n in self.own_shape)

    def slices(self):
        """A subscript that gives a view, or one cell."""
        return self.subscript(picks=0)

    def picks(self):
        """A subscript with lists, integer tensors or masks."""
        return self.subscript(picks=self.dice.choice([1, 1, 2, 3]))

    def subscript(self, picks):
        dice, shape, items, axis = self.dice, self.own_shape, [], 0
        picked = dice.sample(range(len(shape)), picks)
        common = self.draw_shape([0, 1, 1, 1, 2])
        while axis < len(shape):
            n, width = shape[axis], 1
            if axis not in picked:
                items.append(index_text([dice.randrange(-n, n) if n and dice.chance(0.3) else draw_slice(dice, n)]))
            elif dice.chance(0.3):
                width = dice.randint(1, len(shape) - axis)
                items.append(self.tensor("bool", shape[axis : axis + width]))
            elif dice.chance(0.4):
                items.append(str([dice.randrange(-n, n) for _ in range(common[-1] if common else 1)]))
            else:
                items.append(self.tensor("signed", self.narrowed(common), n))
            axis += width
        if dice.chance(0.2):
            items.insert(dice.randint(0, len(items)), "None")
        if dice.chance(0.2):
            items.insert(dice.randint(0, len(items)), "...")
        return ", ".join(items) or "..."
