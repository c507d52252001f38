"""How far ahead a series is forecast, and what is known by then."""

from typing import Annotated

from msgspec import Meta

from cvstudio.study.settings import Settings

MOST_STEPS = 1000


class Forecast(Settings, frozen=True):
    steps: Annotated[int, Meta(ge=0, le=MOST_STEPS)] | None = None  # periods ahead; 0 says that this is no forecast
    known_ahead: list[str] = []  # the other columns enter only by their past
    past_only: list[str] = []  # confirmed not to be known ahead, so nothing is asked about them
    seasons: list[Annotated[float, Meta(ge=2, le=100_000)]] | None = None  # in periods; the first is the main one
    series_parts: list[str] | None = None  # with `series`: further columns that tell series apart

    @property
    def season(self) -> int:
        """The main one in whole periods, or 1 for none."""
        return round(self.seasons[0]) if self.seasons else 1
