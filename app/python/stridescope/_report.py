"""The report of `stridescope-cli diff` as typed objects. docs/compare.md says what each figure means."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Fix:
    """Code that turns the suspect, `b`, into the reference: for a worksheet, for NumPy and for PyTorch."""

    why: str
    expression: str
    numpy: str
    pytorch: str


@dataclass(frozen=True)
class Explanation:
    """A worksheet expression over `b`, and the share of the cells that it restores."""

    why: str
    expression: str
    agreeing: float


@dataclass(frozen=True)
class Pair:
    """Two tensors that were compared. The figures are None if their shapes differ, or one cannot be read."""

    name: str
    name_in_b: str
    paired_by: str
    equal: bool
    identical: bool
    finding: str
    dtypes: tuple[str, ...]
    shapes: tuple[tuple[int, ...], ...]
    rtol: float | None
    atol: float | None
    mismatches: int | None
    worst: tuple[int, ...] | None
    worst_a: complex | None
    worst_b: complex | None
    max_abs_error: float | None
    rel_l2: float | None
    cosine: float | None
    fixes: tuple[Fix, ...]
    explanations: tuple[Explanation, ...]
    verdict: str | None


@dataclass(frozen=True)
class Place:
    """The positions along one axis that hold the first fault."""

    axis: int
    ranges: tuple[range, ...]


@dataclass(frozen=True)
class Drift:
    """`first` names the first tensor whose error rounding does not explain."""

    first: str | None
    finding: str
    caveats: tuple[str, ...]
    places: tuple[Place, ...]


@dataclass(frozen=True, repr=False)
class Report:
    """It is true if `diff` passes. `json` holds all that `diff --json` gives."""

    passed: bool
    pairs: tuple[Pair, ...]
    only_in_a: tuple[str, ...]
    only_in_b: tuple[str, ...]
    first_to_differ: str | None
    drift: Drift | None
    json: Json

    def __bool__(self) -> bool:
        return self.passed

    def __getitem__(self, name: str) -> Pair:
        return {pair.name: pair for pair in self.pairs}[name]

    def __repr__(self) -> str:
        if self.drift:
            return f"<Report: {self.drift.finding}>"
        differing = [pair for pair in self.pairs if not pair.equal]
        unpaired = len(self.only_in_a) + len(self.only_in_b)
        first = f" {differing[0].name}: {differing[0].finding}" if differing else ""
        return f"<Report: {len(differing)} of {len(self.pairs)} pairs differ, and {unpaired} have no partner.{first}>"


def report_of(json: Json, passed: bool) -> Report:
    pairs = tuple(_pair_of(pair) for pair in json["pairs"])
    drift = _drift_of(json["drift"]) if "drift" in json else None
    unpaired = tuple(json["only_in_a"]), tuple(json["only_in_b"])
    return Report(passed, pairs, *unpaired, json["first_to_differ"], drift, json)


def _number_of(value: Any) -> Any:
    """JSON has NaN and the infinities as strings, and a complex number as a list."""
    if isinstance(value, list):
        return complex(*map(float, value))
    return float(value) if isinstance(value, str) else value


def _pair_of(pair: Json) -> Pair:
    numbers = ("rtol", "atol", "mismatches", "worst_a", "worst_b", "max_abs_error", "rel_l2", "cosine")
    return Pair(
        **{key: pair[key] for key in ("name", "name_in_b", "paired_by", "equal", "identical")},
        **{key: _number_of(pair.get(key)) for key in numbers},
        finding=pair["error"]["message"] if "error" in pair else pair["finding"],
        dtypes=tuple(pair.get("dtypes", ())),
        shapes=tuple(map(tuple, pair.get("shapes", ()))),
        worst=None if pair["worst"] is None else tuple(pair["worst"]),
        fixes=tuple(Fix(fix["why"], fix["expression"], fix["numpy"], fix["pytorch"]) for fix in pair["fixes"]),
        explanations=tuple(Explanation(e["why"], e["expression"], e["agreeing"]) for e in pair["explanations"]),
        verdict=pair["drift"]["verdict"] if "drift" in pair else None,
    )


def _drift_of(drift: Json) -> Drift:
    places = (Place(place["axis"], tuple(range(*ends) for ends in place["ranges"])) for place in drift["places"])
    return Drift(drift["first"], drift["finding"], tuple(drift["caveats"]), tuple(places))
