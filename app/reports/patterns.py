"""The second table of a rating, in every report: how sure its PR is, the best plays found, and the cube's errors."""

from barpoint.analysis.ratings import ErrorCount, Rating
from barpoint.engine.verdict import CubeError

CUBE_ERROR_HEADINGS = {
    CubeError.MISSED_DOUBLE: "Missed doubles",
    CubeError.WRONG_DOUBLE: "Wrong doubles",
    CubeError.WRONG_TAKE: "Wrong takes",
    CubeError.WRONG_PASS: "Wrong passes",
}
PATTERN_HEADINGS = ("PR, 95% interval", "Best plays", *CUBE_ERROR_HEADINGS.values())


def pattern_cells(rating: Rating) -> list[str]:
    interval, share = rating.overall.pr_interval, rating.checker.best_share
    return [
        "{:.1f} to {:.1f}".format(*interval) if interval else "-",
        "-" if share is None else f"{share:.0%}",
        *map(_errors, rating.cube_errors.values()),
    ]


def _errors(errors: ErrorCount) -> str:
    return f"{errors.count} (-{errors.loss:.3f})" if errors.count else "0"
