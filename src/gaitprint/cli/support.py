"""Showing a likelihood ratio, and which body regions and frames a result rests on."""

from dataclasses import asdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaitprint.matching.support import Support
    from gaitprint.recognition.results import Verification


def support_record(support: "Support | None") -> dict[str, object]:
    if support is None:
        return {}
    regions = {region: round(float(value), 3) for region, value in support.regions.items()}
    times, frames = ([round(value, 3) for value in series.tolist()] for series in (support.times, support.frames))
    return {"support": {"regions": regions, "times": times, "frames": frames}}


def print_support(support: "Support | None") -> None:
    if support:
        regions = ", ".join(f"{region} {value:+.2f}" for region, value in support.regions.items())
        print("where the likeness lies (no evidence by itself, as a stranger often gets over half):")
        print(f"  support by region: {regions}")
        print(f"  support by frame: {(support.frames > 0).sum()} of {len(support.frames)} above zero")


def verification_record(result: "Verification") -> dict[str, object]:
    keys = "log10_lr interval bounds in_words same_person another_person score lead lead_over"
    plain = {key: getattr(result, key) for key in [*keys.split(), "share_kept", "limits", "warnings"]}
    return plain | {"reference": asdict(result.reference)} | support_record(result.support)


def print_verification(result: "Verification") -> None:
    from gaitprint.recognition.ratio import ratio_text

    (low, high), (least, most), reference = result.interval, result.bounds, result.reference
    print(f"  same person:    {result.same_person}\n  another person: {result.another_person}\n")
    spread = "held at its bound" if low == high else f"95% interval {low:+.2f} to {high:+.2f}"
    print(f"log10 likelihood ratio: {result.log10_lr:+.2f} ({spread})")
    print(f"likelihood ratio: {ratio_text(result.log10_lr)}")
    print(f"in words: {result.in_words}")
    print(
        f"bounds: with {reference.people} people in these conditions, no ratio is outside {least:+.2f} to {most:+.2f}"
    )
    if reference.trials:
        rates = f"{reference.rank1_error:.0%} ranked wrongly, equal error rate {reference.equal_error_rate:.1%}"
        print(f"errors on {reference.trials} of the reference's own walks, which are easier than a real case: {rates}")
    print_support(result.support)
    print("\nLimits:", *result.limits, sep="\n  - ")
