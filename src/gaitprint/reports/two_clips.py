"""The report of `compare`: two walks side by side and laid over each other, and the ratio if there is one."""

import os
from collections.abc import Sequence
from dataclasses import replace

from gaitprint.core.reading import ReadOptions
from gaitprint.recognition.two_clips import ClipComparison
from gaitprint.reports.case import CaseFile, Weight, case_context, overlay_strips, repeat_context
from gaitprint.reports.footage_facts import manual_corrections, qualities
from gaitprint.reports.pages import render_page
from gaitprint.reports.pose_overlay import posed_like
from gaitprint.reports.repeat import Repeat, repeat
from gaitprint.reports.strips import walk_strip

_STRIP_FRAMES = 7


def comparison_page(
    result: ClipComparison,
    weight: Weight | None,
    *,
    file: CaseFile | None = None,
    notes: Sequence[str] = (),
    command: Repeat | None = None,
) -> str:
    """The HTML. It holds silhouettes and no colour picture. `notes` are further things that were done by hand."""
    known, questioned = result.shown
    sides = {
        "Known": (known, result.known_passes, result.known_options),
        "Questioned": (questioned, result.questioned_passes, result.settings.options),
    }
    clips = {
        side: {
            "files": dict.fromkeys((walk.origin.name, walk.origin.sha256) for walk in passes),
            "track": shown.origin.track,
            "strip": walk_strip(shown, _STRIP_FRAMES),
            "qualities": qualities(passes),
            "corrections": manual_corrections(options, timed=shown.timed),
        }
        for side, (shown, passes, options) in sides.items()
    }
    cohort = result.verification.comparison.index.cohort if result.verification else ()
    return render_page(
        "two_clips.html",
        result=result,
        weight=weight,
        clips=clips,
        file=file,
        notes=notes,
        cohort=dict.fromkeys((one.name, one.sha256) for passes in cohort for one in passes),
        **overlay_strips(questioned, {"known": known if result.projected else posed_like(questioned, known)}),
        **repeat_context(command or _repeat(result)),
        **case_context(),
    )


def _repeat(result: ClipComparison) -> Repeat:
    asked, options = result.settings, result.known_options
    own_rig = options.rig if options.rig is not asked.options.rig else None
    files = repeat("", [], {}, ReadOptions(rig=own_rig), result.known_passes).files
    settings: dict[str, object] = {
        "method": result.method,
        "reference": asked.reference and os.fspath(asked.reference),
        "cohort": [one for one in asked.cohort if isinstance(one, str | os.PathLike)],
        "report": "repeated.html",
        "known-fps": options.fps if options.fps != asked.options.fps else None,
        "known-start": options.start_s,
        "known-end": options.end_s,
        "known-track": options.track,
        "known-rig": "known-rig.toml" if own_rig else None,
    }
    found = repeat("compare", [result.known, result.questioned], settings, asked.options, result.questioned_passes)
    return replace(found, files=found.files | {f"known-{name}": text for name, text in files.items()})
