import hashlib
import html
import json
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from gaitprint.api.casework.report import write_case_report
from gaitprint.api.enroll import enroll
from gaitprint.api.identify import identify
from gaitprint.api.verify import verify
from gaitprint.cli.app import app
from gaitprint.core.errors import InputError
from gaitprint.core.notices import keeping_notices, warn
from gaitprint.core.parallel import parallel_map
from gaitprint.core.reading import ReadOptions
from gaitprint.core.walk import Corrections
from gaitprint.formats.corrections import read_corrections
from gaitprint.recognition.ratio import ratio_text
from gaitprint.recognition.signatures import bare
from gaitprint.reports.pose_overlay import posed_like
from gaitprint.reports.repeat import repeat, shell_words
from gaitprint.simulation import perform, side_camera, side_walk, write_clip
from tests.matching.simulated import RIG, hull_walk

HOSTILE = "-<script>x</script> '\"$(id)` é步"


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    path = tmp_path_factory.mktemp("case") / "my lab.gait"
    for person in range(1, 12):
        for take in (0, 1):
            enroll(path, HOSTILE if person == 1 else f"p{person:02}", side_walk(person, take))
    return path


@pytest.fixture(scope="module")
def clip(gallery):
    return write_clip(gallery.parent / "it's $HOME.mkv", perform(1, 5), side_camera(), colour=False)


def words_of(path):
    page = re.sub(r"<style>.*?</style>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def command_of(path):
    spans = re.search(r'class="command">(.*?)</pre>', path.read_text(encoding="utf-8"))[1]
    return shlex.split(html.unescape(re.sub("</?span>", "", spans)))


@pytest.mark.skipif(os.name == "nt", reason="the command is then for PowerShell")
def test_a_verification_is_reported_in_full_and_its_command_repeats_it(gallery, clip, tmp_path, monkeypatch):
    options, path = ReadOptions(start_s=0.2, end_s=4.5), tmp_path / "report.html"
    result = verify(gallery, HOSTILE, clip, options=options)
    write_case_report(path, [result], gallery=gallery, options=options)
    words = words_of(path)
    assert result.log10_lr > 0.5
    for expected in (
        f"First proposition {result.same_person}",
        f"Second proposition {result.another_person}",
        f"{result.log10_lr:.2f} ({result.interval[0]:.2f} to {result.interval[1]:.2f})",
        result.in_words[1:],
        f"equal error rate was {result.reference.equal_error_rate:.1%}",
        f"{result.passes[0].frames_left_out['clipped']} partly outside the picture",
        "The footage before 0.2 s was left out.",
        hashlib.sha256(clip.read_bytes()).hexdigest(),
        side_walk(1).origin.sha256,
        "method fusion",
        f"numpy {np.__version__}",
        *result.limits,
    ):
        assert expected in words
    assert re.findall(r"(\S+) The walker is (?:the|another) person", words) == ["proposition"] * 2
    page = path.read_text(encoding="utf-8")
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(\w+:)?', page)) == {"data:"}
    monkeypatch.chdir(tmp_path)
    _, command, *arguments = command_of(path)
    repeated = CliRunner().invoke(app, [command, "--json", *arguments])
    assert json.loads(repeated.stdout)["log10_lr"] == pytest.approx(result.log10_lr, abs=1e-3)


def test_a_ranking_gets_the_ratio_of_its_first_candidate_and_a_warning_about_searches(gallery, clip, tmp_path):
    results = [*identify(gallery, clip), *identify(gallery, side_walk(4, 5))]
    write_case_report(tmp_path / "report.html", results, gallery=gallery)
    words = words_of(tmp_path / "report.html")
    assert f"ratio: {verify(gallery, HOSTILE, clip).log10_lr:.2f}" in words
    assert f"{HOSTILE} was picked as the most alike of 11" in words
    assert "p04 was picked as the most alike of 11" in words
    assert words.count("Manual corrections None.") == 2


def test_a_report_scores_the_walker_no_second_time(gallery, clip, tmp_path, monkeypatch):
    results = identify(gallery, clip)
    (signature,), scorer = map(bare, results[0].comparison.probes.values()), type(results[0].comparison.index.scorer)
    score, scored = scorer.__call__, []
    monkeypatch.setattr(scorer, "__call__", lambda self, probes: scored.extend(probes) or score(self, probes))
    write_case_report(tmp_path / "report.html", results, gallery=gallery)
    assert scored, "the reference's own trials are scored"
    assert not any(all(np.array_equal(one[key], signature[key]) for key in signature) for one in scored)


def test_warnings_are_kept_from_parallel_jobs_and_logged_too(caplog):
    with keeping_notices() as found:
        list(parallel_map(lambda name: warn("footage", name, "it is cut off"), ["rig/a.mp4"] * 3, ""))
    warn("footage", "b.mp4", "it is cut off")
    assert [notice.about("rig") for notice in found] == ["a.mp4: it is cut off"]
    assert caplog.text.count("it is cut off") == 4


def test_a_small_gallery_gets_the_reason_in_place_of_a_ratio(clip, tmp_path):
    for person in (1, 2):
        enroll(tmp_path / "few.gait", f"p{person}", side_walk(person))
    write_case_report(tmp_path / "report.html", identify(tmp_path / "few.gait", clip), gallery=tmp_path / "few.gait")
    words = words_of(tmp_path / "report.html")
    assert "No likelihood ratio can be given. A likelihood ratio needs a reference of at least 10" in words
    assert "undecided" in words and "support for" not in words


def test_a_probe_in_3d_is_shown_from_the_side_and_its_rig_goes_with_the_report(tmp_path):
    gallery, options = tmp_path / "hulls.gait", ReadOptions(rig=RIG)
    for person in (1, 2):
        enroll(gallery, f"p{person}", hull_walk(person))
    results = identify(gallery, hull_walk(2, 1), options=options)
    write_case_report(tmp_path / "report.html", results, gallery=gallery, options=options)
    words = words_of(tmp_path / "report.html")
    for expected in ("compared with p2", "Cameras used cam01, cam02", "--rig=rig.toml", 'name = "cam12"'):
        assert expected in words


def test_a_users_file_is_kept(gallery, clip):
    before = clip.read_bytes()
    with pytest.raises(InputError, match="did not write it"):
        write_case_report(clip, identify(gallery, clip), gallery=gallery)
    assert clip.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_a_shell_takes_the_command_word_for_word():
    words = [HOSTILE, "a\nb", "*", "~", "a;b", "!!", "\\", ""]
    line = " ".join(shell_words([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words]))
    assert json.loads(subprocess.run(["sh", "-c", line], capture_output=True, check=True).stdout) == words


def test_powershell_quotes_are_doubled():
    line = " ".join(shell_words(["gaitprint", "--", "it's $x\u2019"], powershell=True))
    assert line == "& 'gaitprint' '--' 'it''s $x\u2019\u2019'"


def test_corrections_come_back_from_their_file(tmp_path):
    corrections = Corrections((0.1 + 0.2, 1.0, 1.5), left_foot_passes_first=False)
    files = repeat("identify", [], {}, ReadOptions(corrections=corrections), [side_walk(1)]).files
    (tmp_path / "corrections.toml").write_text(files["corrections.toml"])
    assert read_corrections(tmp_path / "corrections.toml") == corrections


def test_ratios_have_two_figures():
    ratios = [1, 0.999, 3.14, 45.4, 12345, 1 / 12.2]
    assert [ratio_text(np.log10(ratio)) for ratio in ratios] == ["1", "1", "3.1", "45", "12,000", "1/12"]


def test_a_walk_in_the_other_direction_is_laid_over_the_probe():
    probe = side_walk(1)
    posed = posed_like(probe, side_walk(1, 1, leftwards=True))
    seen, drawn = ([walk.silhouettes.mask(i, walk.frame_size) for i in range(len(walk))] for walk in (probe, posed))
    assert np.logical_and(seen, drawn).sum() / np.logical_or(seen, drawn).sum() > 0.8
