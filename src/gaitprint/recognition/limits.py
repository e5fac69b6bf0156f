"""Where a likelihood ratio's case lies outside the footage of docs/evidence.md."""

from contextlib import suppress

from gaitprint.core.errors import InputError
from gaitprint.core.walk import Walk
from gaitprint.features.framing import height_px
from gaitprint.matching.registry import get_matcher
from gaitprint.motion.period import frame_interval, step_period
from gaitprint.recognition.conditions import loaded_regions
from gaitprint.recognition.weight_of_evidence import WeightOfEvidence

_LEAST_HEIGHT_PX, _LEAST_FPS = 60, 24
_SLOWEST_STEPS_PER_MIN, _FASTEST_STEPS_PER_MIN = 75, 150
_NOTABLE_SHARE_KEPT = 0.8  # A smaller discount is not worth a sentence.


def outside_validation(evidence: WeightOfEvidence, *, gallery_is_reference: bool) -> list[str]:
    """One sentence for each way in which the case is not like those on which the ratios were checked."""
    normalisation = evidence.normalisation
    comparison, extractor = normalisation.comparison, normalisation.comparison.index.extractor
    validated = extractor.matcher in map(get_matcher, ("auto", "bands", "hull-fit"))
    probe, files = (
        comparison.longest,
        {one.sha256 for one in comparison.index.known if one.person == normalisation.person},
    )
    same_file, untried = bool(probe.origin.sha256) and probe.origin.sha256 in files, not evidence.trials
    discounted = f"so only {normalisation.share_kept:.0%} of the normalised score counts."
    estimated = f"The camera was estimated from the walker, {discounted}"
    tracks = ", ".join(map(str, comparison.conditions.track))
    pooled = f"Tracks {tracks} were pooled as one person's; support is shown for track {probe.origin.track}."
    cut = f"The lowest {extractor.hidden:.0%} of the body is hidden in a walk, and was left out of everyone's."
    unlike = f"The walks differ in {' and '.join(normalisation.unlike)}, so little can be said against the person."
    rare = (
        f"Both walks are unusual in the same way ({normalisation.atypicality.where}). A load, clothes or the "
        f"camera could cause that, {discounted}"
    )
    loaded = ", ".join(loaded_regions(comparison.conditions))
    across = "Across views, ratios were checked on only ten real people, all filmed from about eye level."
    limits = {
        "No validation covers recordings made months apart, or a change of footwear, health or weight.": True,
        "The gallery stands in for the relevant population, which it seldom is.": gallery_is_reference,
        "Ratios were not validated for this method, or for these options or this kind of probe.": not validated,
        "With a 3D gallery, ratios were validated on simulated walkers only.": extractor.matcher.needs_hulls,
        "No one in the reference has two separate passes, so the variation within a person is assumed.": untried,
        "An enrolled walk is from this same file, so the clothes and the scene are shared too.": same_file,
        estimated: comparison.camera_is_estimated,
        cut: bool(extractor.hidden),
        f"The walker seems to carry something ({loaded}), which hides their own outline there.": bool(loaded),
        across: "view" in normalisation.unlike,
        unlike: bool(normalisation.unlike),
        rare: normalisation.share_kept < _NOTABLE_SHARE_KEPT,
        pooled: len(comparison.probes) > 1,
    }
    applying = [sentence for sentence, applies in limits.items() if applies]
    return applying + (_footage_limits(probe) if isinstance(probe, Walk) else [])


def _footage_limits(probe: Walk) -> list[str]:
    limits = []
    if (size_px := height_px(probe)) < _LEAST_HEIGHT_PX:
        limits.append(f"The walker is {size_px:.0f} pixels high; validation starts at {_LEAST_HEIGHT_PX}.")
    with suppress(InputError):
        if probe.timed and not _SLOWEST_STEPS_PER_MIN <= (cadence := 60 / step_period(probe)) <= _FASTEST_STEPS_PER_MIN:
            validated = f"{_SLOWEST_STEPS_PER_MIN} to {_FASTEST_STEPS_PER_MIN}"
            limits.append(f"The walker takes {cadence:.0f} steps a minute; validation used {validated}.")
    if not probe.timed:
        limits.append("The frames have no rate; validation used 25 to 30 frames a second.")
    elif (fps := 1 / frame_interval(probe)) < _LEAST_FPS:
        limits.append(f"The footage has {fps:.0f} frames a second; validation used 25 to 30.")
    return limits
