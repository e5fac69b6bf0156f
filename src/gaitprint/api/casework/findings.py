"""A result together with all that the case report and the workbench show of it."""

import os
import re

from gaitprint.core.errors import InputError
from gaitprint.gallery.store import open_gallery
from gaitprint.matching.matcher import Matcher
from gaitprint.matching.registry import method_name
from gaitprint.motion.side_view import side_view
from gaitprint.recognition.conditions import in_words
from gaitprint.recognition.passes import walks_of
from gaitprint.recognition.ratio import ratio_text
from gaitprint.recognition.recogniser import verification
from gaitprint.recognition.results import Identification, Verification
from gaitprint.recognition.settings import Settings
from gaitprint.reports.case import Finding, Weight
from gaitprint.reports.pose_overlay import posed_like
from gaitprint.reports.repeat import Repeat, repeat


def finding_of(result: Identification | Verification, settings: Settings | None = None) -> Finding:
    """A ranking gets the likelihood ratio of its first candidate, or the reason why there can be none.

    `settings` are recorded in place of the result's own.
    """
    comparison, settings, probe = result.comparison, settings or result.settings, side_view(result.comparison.longest)
    if isinstance(result, Verification):
        scores, decision = {result.name: result.score}, None
    else:
        scores, decision = {candidate.name: candidate.score for candidate in result.candidates}, result.decision
    name, index, enrolled = next(iter(scores)), comparison.index, []
    if settings.gallery is not None:
        with open_gallery(settings.gallery, passphrase=settings.passphrase) as store:
            enrolled = store.passes()
    if comparison.can_render:
        overlays = comparison.renderings(list(scores))[1]
    else:
        closest = zip(scores, walks_of(map(comparison.closest, scores)), strict=True)
        overlays = {candidate: posed_like(probe, walk) for candidate, walk in closest}
    weight, no_weight = _weight_or_why_not(result)
    return Finding(
        name=name,
        method=_picked_by_auto(index.extractor.matcher) if result.method == "auto" else result.method,
        weight=weight,
        no_weight=no_weight,
        decision=decision,
        scores=scores,
        support=result.support,
        passes=result.passes,
        probe=probe,
        overlays=overlays,
        projected=comparison.can_render,
        enrolled=enrolled,
        conditions=[in_words(comparison.conditions), in_words(comparison.conditions_of(name))],
        cohort=[one for passes in index.cohort for one in passes],
        options=settings.options,
        repeat=_repeat(result, settings),
        warnings=result.warnings,
        false_alarm_rate=settings.false_alarm_rate,
    )


def _repeat(result: Identification | Verification, asked: Settings) -> Repeat:
    gallery, cohort = (
        os.fspath(asked.gallery or ""),
        [one for one in asked.cohort if isinstance(one, str | os.PathLike)],
    )
    settings: dict[str, object] = {"method": method_name(asked.method), "cohort": cohort, "report": "repeated.html"}
    if isinstance(result, Verification):
        settings["reference"] = asked.reference and os.fspath(asked.reference)
        return repeat("verify", [gallery, result.name, result.walk], settings, asked.options, result.passes)
    settings |= {
        "top": len(result.candidates),
        "false-alarm-rate": asked.false_alarm_rate,
        "one-person": len(result.passes) > 1 or None,
    }
    return repeat("identify", [gallery, result.walk], settings, asked.options, result.passes)


def _picked_by_auto(matcher: Matcher) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "-", type(matcher).__name__).lower()


def _weight_or_why_not(result: Identification | Verification) -> tuple[Weight | None, str]:
    if isinstance(result, Verification):
        return weight_of(result), ""
    try:
        return weight_of(verification(result.comparison, result.candidates[0].name, result.settings)), ""
    except InputError as error:
        return None, f"{error.cause[0].upper()}{error.cause[1:]}."


def weight_of(result: Verification) -> Weight:
    reference = result.reference
    facts = {"Population": reference.description}
    if reference.rank1_error is None or reference.equal_error_rate is None:
        facts["The method's error in trials"] = "unknown, as no one in it has two separate passes"
    else:
        facts["The method's error in trials"] = (
            f"in {reference.trials} trials with its own held-out walks, someone else came first in "
            f"{reference.rank1_error:.1%}, and the equal error rate was {reference.equal_error_rate:.1%}; such walks "
            "mostly share a day and a camera with the enrolled ones, so a real case does worse"
        )
    facts["SHA-256 of the list of its passes"] = reference.sha256
    facts["This walk"] = (
        f"scores {result.lead / result.share_kept:+.1f} standard deviations for {result.name}, against the scores of "
        f"{result.lead_over}; {result.lead:+.1f} of that counts"
    )
    held = not result.bounds[0] < result.log10_lr < result.bounds[1]
    return Weight(
        log10_lr=result.log10_lr,
        interval=result.interval,
        bounds=result.bounds,
        ratio=ratio_text(result.log10_lr),
        ratio_interval=_interval_text(*result.interval),
        at_bound="The ratio is held at the limit of what these people and conditions can show." if held else "",
        in_words=result.in_words,
        same_person=result.same_person,
        another_person=result.another_person,
        reference=facts,
        limits=result.limits,
    )


def _interval_text(low: float, high: float) -> str:
    """An interval of no width would read as certainty."""
    return "held at its bound" if low == high else f"95% interval {ratio_text(low)} to {ratio_text(high)}"
