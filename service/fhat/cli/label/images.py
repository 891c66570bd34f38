"""The images that a column names. Nothing else is served, and nothing from outside their folder."""

from dataclasses import dataclass
from pathlib import Path

from fhat.cli.work_list import WorkList
from fhat.wire.errors import InputError
from fhat.words import say

_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp")
"""The endings of images that a browser shows, and that can hold no script."""


def _columns(work: WorkList) -> dict[str, list[str]]:
    return {name: cells for name, (cells, _) in work.keys.items()} | dict(work.shown)


@dataclass(frozen=True)
class Images:
    """A folder, and the column with each item's path in it."""

    folder: Path
    column: str

    @staticmethod
    def of(work: WorkList, folder: str | None, column: str | None) -> "Images | None":
        """Return the images of the named column, or else of the first whose cells all name images."""
        if folder is None:
            if column:
                raise InputError("/image_column", say("images_unclear.folder"))
            return None
        columns = _columns(work)
        fitting = (
            name for name, cells in columns.items() if all(cell.lower().endswith(_ENDINGS) for cell in cells)
        )
        if (column := column or next(fitting, None)) not in columns or column is None:
            raise InputError("/images", say("images_unclear", names=list(columns)))
        images = Images(Path(folder).resolve(), column)
        if not any(images.path(work, row) for row in range(len(work.labels))):
            raise InputError("/images", say("images_unclear.missing", name=columns[column][0], folder=folder))
        return images

    def path(self, work: WorkList, row: int) -> Path | None:
        """Return the row's image, unless there is none or its links lead out of the folder."""
        try:
            path = (self.folder / _columns(work)[self.column][row].replace("\\", "/")).resolve()
            is_image = path.is_relative_to(self.folder) and path.suffix.lower() in _ENDINGS and path.is_file()
        except (OSError, ValueError, RuntimeError):
            return None
        return path if is_image else None
