"""Looking for mistakes in a gallery."""

import os

from gaitprint.core.blas import one_blas_thread
from gaitprint.gallery.store import open_gallery
from gaitprint.recognition.gallery_check import GalleryDoubt, doubts_about


@one_blas_thread()
def check_gallery(gallery: str | os.PathLike[str], *, passphrase: str | None = None) -> list[GalleryDoubt]:
    """Look for mistakes in a gallery, and change nothing.

    It finds walks that look misfiled or duplicated, and people whose view or segmenter differs from the rest.

    Parameters
    ----------
    gallery : path
        The gallery's file.
    passphrase : str, optional
        That of an encrypted gallery.

    Returns
    -------
    list of GalleryDoubt
        In the order of the people's names. It is empty if nothing looks wrong.

    Raises
    ------
    InputError
        If the gallery can't be read.

    See Also
    --------
    move_walk, rename, forget : Put a mistake right.

    Notes
    -----
    A walk is tested only against others from a like view, so a person's only walk from a view is never called misfiled.
    """
    with open_gallery(gallery, passphrase=passphrase) as store:
        return doubts_about(store)
