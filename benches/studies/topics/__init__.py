"""The topics of the coverage study. Each module defines `build_cells() -> Iterable[Cell]`."""
