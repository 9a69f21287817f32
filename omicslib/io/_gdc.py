"""A GDC download: a sample sheet, and a file for each sample beside it."""

from pathlib import Path

import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import find, key
from omicslib.io._sheet import Sheet


def is_sample_sheet(sheet: Sheet) -> bool:
    keys = [key(cell) for cell in sheet.cells(0)[:30]] if sheet.rows else []
    return {"fileid", "filename"} <= set(keys) and find(keys, words.SAMPLE) is not None


def listed_files(sheet: Sheet, *endings: str) -> dict[str, Path]:
    """Each sample's file, of the first kind that the sheet lists. The sheet is left with only their rows."""
    sheet.take_header()
    sheet.square(len(sheet.header))
    name, folder, sample = (find(sheet.keys, names) or 0 for names in (["filename"], ["fileid"], words.SAMPLE))
    if not (ending := next((end for end in endings if any(end in cell for cell in sheet.column(name))), "")):
        raise sheet.error(f"this sample sheet lists no file with {' or '.join(endings)} in its name")
    sheet.keep([ending in cell for cell in sheet.column(name)])
    roots = [sheet.path.parent, *sorted(sheet.path.parent.glob("gdc_download*"))]
    paths = []
    for row, (file, inner) in enumerate(zip(sheet.column(name), sheet.column(folder), strict=True)):
        places = (root / between / Path(file).name for root in roots for between in (Path(inner).name, ""))
        paths.append(next(filter(Path.is_file, places), None))
        # The portal's sheet describes one download. A listing from GDC's API may describe a whole project.
        if not paths[-1] and (sheet.keys[sample] == "sampleid" or (row == len(sheet.rows) - 1 and not any(paths))):
            raise sheet.error(f"{file} is not there; put the sample sheet beside the folders of the download", row)
    if absent := paths.count(None):
        sheet.caution(f"{absent:,} of the {len(paths):,} files that it lists are not beside it, and are left out")
    files = pd.Series(paths, sheet.column(sample)).dropna()
    first = (
        files.sort_values(key=lambda found: found.map(lambda path: path.name), kind="stable").groupby(level=0).first()
    )
    sheet.keep(
        [path is not None and first[each] == path for each, path in zip(sheet.column(sample), paths, strict=True)]
    )
    sheet.count(len(files) - len(first), "Further files of the same sample, left out (the first by name is read)")
    sheet.files += map(str, first)
    return first[sheet.column(sample)].to_dict()
