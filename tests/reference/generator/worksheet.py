"""Puts random lines together into a worksheet."""

import contextlib
import dataclasses

from dtypes import Undefined
from generator.dice import Dice
from generator.pointwise import draw_inexact, draw_pointwise
from generator.reductions import REDUCTIONS, reduce
from generator.sources import ANY_DTYPE, draw_shape, draw_source
from generator.views import draw_bands, draw_copy, draw_view
from generator.writes import draw_write

# What NumPy raises for an impossible line, and `random` for an empty choice. The line is then drawn again.
REJECTIONS = (Undefined, TypeError, ValueError, OverflowError, IndexError)


class RandomWorksheet:
    """Lines that depend on the seed alone, and in `tensors` what each name holds after the last of them."""

    def __init__(self, seed, folder):
        self.dice = Dice(seed)
        self.folder = folder
        self.small = self.dice.chance(0.7)
        self.max_cells = 400 if self.small else 150_000
        self.lines = []
        self.tensors = {}
        self.file_count = 0

        kinds = {
            RandomWorksheet.add_write: 20,
            RandomWorksheet.add_view: 22,
            RandomWorksheet.add_copy: 10,
            RandomWorksheet.add_bands: 6,
            RandomWorksheet.add_pointwise: 28,
            RandomWorksheet.add_inexact: 6,
            RandomWorksheet.add_reduction: 8,
        }
        length = self.dice.randint(4, 14)
        while len(self.lines) < length:
            with contextlib.suppress(*REJECTIONS):
                self.dice.call_one(kinds if self.lines else {RandomWorksheet.add_source: 1}, self)

    def new_file(self, extension):
        self.file_count += 1
        return self.folder / f"input{self.file_count}{extension}"

    def exact_tensors(self):
        """Returns the tensors that later lines may use."""
        return [tensor for tensor in self.tensors.values() if not tensor.tolerance]

    def pick(self):
        """Returns a bound tensor, more often a recent one."""
        tensors = self.exact_tensors()
        return self.dice.choice(tensors + tensors[-2:])

    def pick_view(self):
        view = draw_view(self.dice, self.pick())
        if view.value.size > 3 * self.max_cells:
            raise Undefined
        return view

    def pick_operand(self):
        return self.pick_view() if self.dice.chance(0.4) else self.pick()

    def bind(self, expression):
        name = f"t{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        self.tensors[name] = dataclasses.replace(expression, text=name)

    def add_source(self):
        self.bind(draw_source(self, draw_shape(self), self.dice.choice(ANY_DTYPE)))

    def add_write(self):
        self.lines.append(draw_write(self, self.pick()))

    def add_view(self):
        self.bind(self.pick_view())

    def add_copy(self):
        self.bind(draw_copy(self.dice, self.pick_operand()))

    def add_bands(self):
        self.bind(draw_bands(self.dice, self.pick_operand()))

    def add_pointwise(self):
        self.bind(draw_pointwise(self, self.pick_operand(), depth=self.dice.choice([0, 0, 1, 2, 4])))

    def add_inexact(self):
        self.bind(draw_inexact(self.dice, self.pick_operand()))

    def add_reduction(self):
        self.bind(reduce(self.dice.choice(REDUCTIONS), self.pick_operand()))
