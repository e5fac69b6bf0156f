"""The constants of decisions and likelihood ratios. docs/evidence.md explains the model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EvidenceModel:
    """The constants of decisions and likelihood ratios, which every case report prints.

    A normalised score is in standard deviations of other people's scores. :doc:`/docs/evidence` explains the model.

    Attributes
    ----------
    fewest_people : int
        With fewer other people there is no telling how far a stranger can stand out.
    fewest_controls : int
        So many people of a cohort, or of the named person's own gallery, have a usable spread.
    impostor_freedom : int
        The most degrees of freedom of an impostor's normalised score; look-alikes keep its tail heavy.
    impostor_spread : float
        Its scale, which allows for what is left of a shared condition after the discount.
    shares_kept : tuple[float, float]
        A new recording keeps only a share of the trials' normalised scores, which are of one day and place. Every share
        in this range is held to be as likely.
    shares_kept_in_same_view : tuple[float, float]
        The same where the trials were rendered through the clip's camera.
    share_kept_if_estimated : float
        Of a normalised score, where the camera was estimated from the walker. Stature then separates no look-alikes.
    genuine_spread : float
        The standard deviation of the named person's normalised score about that.
    genuine_range : tuple[float, float]
        Trials' normalised scores are held to this.
    assumed_genuine : tuple[float, ...]
        They stand in for trials where no one has two passes: from a weak method's to a strong one's.
    most_trials : int
        How many of the reference's people are tried.
    decision_freedom : int
        The degrees of freedom of a spread that is pooled over a gallery.
    pooled_share : float
        How much of a decision's variance is the gallery's, and not the clip's own.
    view_tolerance_deg, size_tolerance, rate_tolerance : float
        How much further from the clip than the named person's walk another may be in view, and by what factor in size
        and frame rate, and still be a fair comparison.
    elevation_weight : float
        A degree of elevation costs as much accuracy as so many degrees of turn.
    farthest_view_deg : tuple[float, float]
        Further than this from the clip's view, in turn and in elevation, a walk says nothing.
    ample_height_px, ample_fps : float
        More than this shows no more of a gait.
    discount : float
        A normalised score is divided by the root of 1 plus this times the atypicality that both walks share.
    outline_weight : float
        What a squared standard deviation of the outline's length adds to that atypicality.
    cohort_prior : float
        The mean of a cohort's scores is taken as if so many more people had shown no offset.
    cohort_residue : float
        The share of the atypicality that still counts where a cohort has the same conditions.
    most_shared_atypicality : float
        Beyond this, the result is withheld.
    most_bulge : float
        A 3D walk with one region so many times deeper than its build explains has a load or a coat. People's own shapes
        reach 1.25.
    most_clip_atypicality : float
        Beyond this, the clip's conditions count as unlike the enrolled walks'.
    least_log10_lr_if_unlike : float
        Under unlike conditions the right person can score like anyone, so the evidence against them is held to this.
    hidden_step : float
        Hidden legs are measured, and cut from other walks, in steps of this share of the height.
    most_stature_error_m : float
        A larger difference is a conflict, even with a rough calibration.
    clear_score, chance_score : float
        Passes on both sides of these may show different people.
    """

    fewest_people: int = 10
    fewest_controls: int = 4
    impostor_freedom: int = 10
    impostor_spread: float = 1.1
    shares_kept: tuple[float, float] = (0.2, 1)
    shares_kept_in_same_view: tuple[float, float] = (0.4, 1)
    share_kept_if_estimated: float = 0.8
    genuine_spread: float = 1.0
    genuine_range: tuple[float, float] = (1, 12)
    assumed_genuine: tuple[float, ...] = (3, 5, 7, 9)
    most_trials: int = 20
    decision_freedom: int = 30
    pooled_share: float = 0.75
    view_tolerance_deg: float = 20
    size_tolerance: float = 1.6
    rate_tolerance: float = 1.6
    elevation_weight: float = 1.5
    farthest_view_deg: tuple[float, float] = (60, 23)
    ample_height_px: float = 90
    ample_fps: float = 15
    discount: float = 2.0
    outline_weight: float = 0.07
    cohort_prior: float = 2
    cohort_residue: float = 0.25
    most_shared_atypicality: float = 2.5
    most_bulge: float = 1.32
    most_clip_atypicality: float = 6.0
    least_log10_lr_if_unlike: float = -0.3
    hidden_step: float = 0.03
    most_stature_error_m: float = 0.15
    clear_score: float = 4.0
    chance_score: float = 1.0


MODEL = EvidenceModel()
