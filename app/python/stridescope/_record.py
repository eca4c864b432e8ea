"""Records what the submodules of a PyTorch model return."""

import os
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from stridescope._arrays import array_of, is_torch_tensor
from stridescope._dumps import Dump, check_extension, open_dump
from stridescope_hand_over import StridescopeError, writing_to

NameFilter = str | Iterable[str] | Callable[[str], bool]


@contextmanager
def record(model: Any, path: str | os.PathLike[str], only: NameFilter = "*") -> Iterator[None]:
    """Writes the output of each submodule to a .safetensors or .npz file as it is returned, under the module's name.

    A second call is `name#2`. Several tensors of one call are `name[0]` or `name[key]`. A model without submodules
    gives its own `output`. `only` chooses names by patterns such as "layers.*.mlp", or by a function.
    """
    torch = sys.modules.get("torch")
    if not torch or not isinstance(model, torch.nn.Module):
        raise StridescopeError(f"record() takes a torch.nn.Module, not a {type(model).__name__}.")
    if isinstance(model, torch.jit.ScriptModule):
        raise StridescopeError("A TorchScript module runs no hooks: record the module that it was made from.")
    target = Path(path).resolve()
    check_extension(Path(path))
    modules = list(model.named_modules())[1:] or [("output", model)]
    is_wanted = _predicate_of(only)
    chosen = [(name, module) for name, module in modules if is_wanted(name)]
    if not chosen:
        raise StridescopeError(f"The filter matches no submodule; the first is called {modules[0][0]!r}.")
    recorder = _Recorder(target)
    with ExitStack() as stack:
        for name, module in chosen:
            stack.callback(module.register_forward_hook(recorder.hook_for(name)).remove)
        with writing_to(target):
            # A window that shows the old file keeps it.
            target.unlink(missing_ok=True)
            recorder.dump = open_dump(target, Path(path))
        stack.callback(recorder.close)
        yield
        if not recorder.dump.names:
            warnings.warn(f"No submodule ran, so {path} is empty.", stacklevel=3)


def _predicate_of(only: NameFilter) -> Callable[[str], bool]:
    if callable(only):
        return only
    patterns = [only] if isinstance(only, str) else list(only)
    return lambda name: any(fnmatchcase(name, pattern) for pattern in patterns)


def _tensors_in(output: object, place: str = "") -> Iterator[tuple[str, Any]]:
    """Finds the tensors in tuples, lists, dicts and dataclasses, each with its place, such as "[1][0]"."""
    if is_torch_tensor(output):
        yield place, output
    elif isinstance(output, Mapping | tuple | list):
        for key, item in output.items() if isinstance(output, Mapping) else enumerate(output):
            yield from _tensors_in(item, f"{place}[{key}]")
    else:
        for field in getattr(output, "__dataclass_fields__", ()):
            yield from _tensors_in(getattr(output, field), f"{place}[{field}]")


class _Recorder:
    dump: Dump

    def __init__(self, path: Path) -> None:
        self._path = path
        self._calls: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._is_closed = False

    def hook_for(self, name: str) -> Callable[[object, object, object], None]:
        """A copy of the model that is made meanwhile keeps the hook, which therefore does nothing once closed."""
        return lambda _module, _inputs, output: self._take(name, output)

    def _take(self, name: str, output: object) -> None:
        tensors = list(_tensors_in(output))
        with self._lock, writing_to(self._path):
            if self._is_closed:
                return
            self._calls[name] += 1
            call = name if self._calls[name] == 1 else f"{name}#{self._calls[name]}"
            for place, tensor in tensors:
                self._add(call + place if len(tensors) > 1 else call, tensor)

    def _add(self, name: str, tensor: Any) -> None:
        # A TransformerEncoder turns a padded batch into a nested tensor on its own.
        tensor = tensor.to_padded_tensor(0.0) if tensor.is_nested else tensor
        try:
            self.dump.add(name, array_of(name, tensor.dequantize() if tensor.is_quantized else tensor))
        except StridescopeError as error:
            warnings.warn(f"Not recorded: {error}", stacklevel=1)

    def close(self) -> None:
        with self._lock, writing_to(self._path):
            self._is_closed = True
            self.dump.close()
