"""Hands a DataFrame to the reader of tables, so that its columns mean what they would in a file."""

import re
from typing import NamedTuple

from ._arguments import wrong_type


class Table(NamedTuple):
    """A table's text, and what messages call it."""

    name: str
    text: bytes
    lines_before_rows: int
    has_row_numbers: bool

    def reword(self, message: str) -> str:
        """Says which row, counted from 0, in place of which line of a text that the user never saw."""

        def row(line: re.Match[str]) -> str:
            number = int(line[1]) - 1 - self.lines_before_rows
            return f"row {number}" if number >= 0 else "the header"

        return re.sub(r"\bline (\d+)", row, message) if message.startswith(self.name) else message


def table_of(source: object) -> Table:
    import pandas as pd  # It takes longer to load than the command takes to run.

    name, comments = "DataFrame", []
    rate, rows = getattr(source, "frame_rate", None), getattr(source, "data", None)
    if not isinstance(source, pd.DataFrame) and isinstance(rows, pd.DataFrame) and rate is not None:
        name, comments = "TrajectoryData", [f"# framerate: {float(rate)} fps\n"]
        source = rows.rename(columns={"x": "x/m", "y": "y/m"})
    if not isinstance(source, pd.DataFrame):
        raise wrong_type("source", source, "a path, a DataFrame or a pedpy.TrajectoryData")
    in_index = [level for level in source.index.names if level is not None and level not in source.columns]
    table = source.reset_index(in_index) if in_index else source
    # PedPy adds a column of shapely's points, which are slow to print and say nothing new.
    table = table.loc[:, [not (len(column) and hasattr(column.iloc[0], "wkt")) for _, column in table.items()]]
    # Labels that are numbers, as an array gives them, would be read as a first row.
    table = table.rename(columns=lambda label: label if isinstance(label, str) else f"column {label}")
    durations = table.select_dtypes("timedelta")
    table = table.assign(**{str(label): column.dt.total_seconds() for label, column in durations.items()})
    # A row that started with text such as "#ff0000" would be read as a comment.
    has_row_numbers = not all(map(pd.api.types.is_numeric_dtype, table.dtypes.iloc[:1]))
    table = table.reset_index(drop=True).rename_axis("row")
    text = "".join(comments) + table.to_csv(index=has_row_numbers, lineterminator="\n")
    return Table(name, text.encode(), len(comments) + 1, has_row_numbers)
