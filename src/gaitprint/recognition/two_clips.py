"""A known person's clip beside a questioned one, with no gallery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from gaitprint.core.errors import InputError
from gaitprint.core.notices import Notice
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import AnyWalk, Walk, overlap_in_time
from gaitprint.matching.registry import method_name
from gaitprint.motion.side_view import side_view
from gaitprint.recognition.cohort import without_walker
from gaitprint.recognition.comparison import Comparison
from gaitprint.recognition.condition_mismatch import MEASURED, gaps
from gaitprint.recognition.conditions import Conditions, in_words, measure
from gaitprint.recognition.copies import copies_among
from gaitprint.recognition.model import MODEL
from gaitprint.recognition.occlusion import WholeBodies, with_legs_hidden
from gaitprint.recognition.passes import extract_signatures, memory_passes, walks_of
from gaitprint.recognition.recogniser import Recogniser
from gaitprint.recognition.regions import RegionLikeness, region_likeness
from gaitprint.recognition.results import Verification
from gaitprint.recognition.score_normalisation import WithheldError
from gaitprint.recognition.settings import Settings

KNOWN = "the known person"


@dataclass(frozen=True, eq=False)
class ClipComparison:
    """What `compare` gives. Only `log10_lr` says how strong the evidence is.

    Attributes
    ----------
    known, questioned : str
        The clips, as they were named.
    method : str
        As it was asked for.
    regions : dict of {str: RegionLikeness}
        How alike the two walks are in each part of the body that both show, from the head down.
    conditions : dict of {str: (str, str)}
        For each condition, such as the view, that of the known and of the questioned pass, in words.
    differences : list of str
        The conditions that differ enough to make one person's walks unlike.
    verification : Verification or None
        The likelihood ratio, with all that it rests on.
    no_ratio : str
        Why there is none, or empty.
    to_film : list of str
        What would give a ratio, or a sounder one.
    notices : list of Notice
        What was amiss with the footage or the comparison.
    known_passes, questioned_passes : list of Walk or HullWalk
        All that were read.
    shown : (Walk, Walk)
        The known and the questioned pass that `regions` are of.
    projected : bool
        Whether that known pass is a 3D walk as the questioned camera would have seen it.
    settings : Settings
        The arguments that made this result.
    known_options : ReadOptions
        How the known clip was read.
    """

    known: str
    questioned: str
    method: str
    regions: Mapping[str, RegionLikeness]
    conditions: Mapping[str, tuple[str, str]]
    differences: list[str]
    verification: Verification | None
    no_ratio: str
    to_film: list[str]
    notices: Sequence[Notice]
    known_passes: Sequence[AnyWalk] = field(repr=False)
    questioned_passes: Sequence[AnyWalk] = field(repr=False)
    shown: tuple[Walk, Walk] = field(repr=False)
    projected: bool
    settings: Settings = field(repr=False)
    known_options: ReadOptions = field(repr=False)

    @property
    def log10_lr(self) -> float | None:
        """The logarithm of the likelihood ratio, or None if there is none."""
        return self.verification.log10_lr if self.verification else None

    @property
    def warnings(self) -> list[str]:
        """The texts of the ``notices``, each after its file's name."""
        return [f"{notice.source}: {notice.text}" for notice in self.notices]


def compare_passes(
    known: Sequence[AnyWalk], questioned: Sequence[AnyWalk], settings: Settings, known_options: ReadOptions
) -> ClipComparison:
    """Each is one person's passes. The result has no notices: they are logged, for the caller to keep."""
    recogniser = Recogniser.for_person(settings, KNOWN, known)
    index = recogniser.index
    own = {one: signature for one, signature in index.known.items() if one.person == KNOWN}
    if not own:
        raise InputError(known[0].origin.name, "this method can use none of its passes", "try the method auto")
    # A list of everyone whom the camera filmed may hold the known person too.
    recogniser.index = replace(index, cohort=without_walker(index.cohort, own))
    # As they were filmed: the recogniser's own comparison would cut hidden legs from both first.
    comparison = Comparison(index, extract_signatures(memory_passes(questioned, probes=True), index.extractor))
    theirs = comparison.conditions_of(KNOWN)
    clip = comparison.conditions[[comparison.conditions.frames.argmax()]].view(np.recarray)
    differences = _differences(theirs, clip, calibrated=index.extractor.matcher.needs_camera)
    shown, hidden = _shown(comparison)
    verification, no_ratio, to_film = None, _why_no_question(known, questioned), []
    if not no_ratio:
        verification, no_ratio = _ratio(recogniser, questioned)
        to_film = _to_film(in_words(clip), differences, has_ratio=bool(verification))
    if verification:
        # Support is a margin over the reference's people, and with none it would be in favour of anyone.
        support = verification.support if len(index.people) > 1 else None
        same_person = f"The walker is the person in {known[0].origin.name}."
        verification = replace(verification, same_person=same_person, support=support)
    words = in_words(theirs), in_words(clip)
    return ClipComparison(
        known=known[0].origin.name,
        questioned=questioned[0].origin.name,
        method=method_name(settings.method),
        regions=region_likeness(*shown, hidden),
        conditions={
            name: (words[0].get(name, "not known"), words[1].get(name, "not known")) for name in words[0] | words[1]
        },
        differences=differences,
        verification=verification,
        no_ratio=no_ratio,
        to_film=to_film,
        notices=(),
        known_passes=known,
        questioned_passes=questioned,
        shown=shown,
        projected=comparison.can_render,
        settings=settings,
        known_options=known_options,
    )


def _why_no_question(known: Sequence[AnyWalk], questioned: Sequence[AnyWalk]) -> str:
    if any(copies_among(questioned, known)):
        return "the two clips look like copies of one recording, so their likeness is no evidence"
    for one, other in product(known, questioned):
        same_file = one.origin.sha256 == other.origin.sha256 != ""
        if same_file and overlap_in_time(one, other):
            return "the two passes are from the same moment of one recording, so they are one walk or two people"
    return ""


def _ratio(recogniser: Recogniser, questioned: Sequence[AnyWalk]) -> tuple[Verification | None, str]:
    if recogniser.settings.reference is None and not recogniser.settings.cohort:
        return None, "two clips alone can't show how alike other people would be; give a --cohort or a --reference"
    try:
        return recogniser.verify(KNOWN, questioned), ""
    except WithheldError as error:
        return None, error.reason


def _differences(known: Conditions, clip: Conditions, *, calibrated: bool) -> list[str]:
    """A calibration undoes the view, and what is not known of a walk is no difference."""
    apart = gaps(clip, known, clip.view_deg[0])[0]
    names = [] if calibrated else [name for name, gap in zip(MEASURED, apart, strict=True) if gap > 1]
    names += ["feet"] * bool(known.legs_hidden[0] != clip.legs_hidden[0])
    return names + ["stature"] * bool(abs(known.stature_m[0] - clip.stature_m[0]) > MODEL.most_stature_error_m)


def _shown(comparison: Comparison) -> tuple[tuple[Walk, Walk], float]:
    """The closest known pass and the longest questioned one, and the share of the height that is cut from both."""
    if comparison.can_render:
        probe, rendered = comparison.renderings([KNOWN])
        return (rendered[KNOWN], probe), 0.0
    known, probe = side_view(walks_of([comparison.closest(KNOWN)])[0]), side_view(comparison.longest)
    known_conditions, probe_conditions = measure(known), measure(probe)
    if hidden := WholeBodies(known_conditions).hidden_share(probe_conditions):
        return (with_legs_hidden(known, hidden), probe), hidden
    if hidden := WholeBodies(probe_conditions).hidden_share(known_conditions):
        return (known, with_legs_hidden(probe, hidden)), hidden
    return (known, probe), 0.0


def _to_film(clip: Mapping[str, str], differences: Sequence[str], *, has_ratio: bool) -> list[str]:
    like = "; ".join(clip[name] for name in ("view", "size", "frame rate") if clip[name] != "not known")
    advice = {
        f"Film at least {MODEL.fewest_people} other people who could have been the walker, one at a time, with the "
        f"questioned clip's camera and on the walker's path{f' ({like})' if like else ''}. Give them with --cohort. "
        "More people support larger ratios.": not has_ratio,
        f"Or enrol at least {MODEL.fewest_people} such people, filmed as the known person was and twice each, and give "
        "that gallery with --reference.": not has_ratio,
        "Film the known person again with the questioned clip's camera, on the walker's path: the clips differ in "
        f"{' and '.join(differences)}.": bool(set(differences) - {"stature"}),
    }
    return [sentence for sentence, applies in advice.items() if applies]
