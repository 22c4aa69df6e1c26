"""The section that says why flights held, and what to do where that is unknown."""

import pandas as pd

from airside.holding.causes.attribution import NO_MODEL, NO_WEATHER, UNLIKE, UNSURE
from airside.holding.causes.events import MILD
from airside.holding.causes.model import CauseModel
from airside.holding.report.charts import by_cause_and_event
from airside.holding.report.summary import Body
from airside.holding.settings import HoldingSettings
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number
from airside.weather.metar import FEATURES

_MEASURES = {
    "periods": "Periods with holding",
    "minutes": "Holding minutes",
    "fuel": "Holding fuel",
    "additional": "Additional time, and its cost",
    "additional_fuel": "Fuel of additional time",
}
EUROPEAN_MODEL = (
    "To use the model of 45 European airports, train it once with `kedro run --pipeline=holding --params "
    "holding_table=public:holdings,out=europe`, then repeat this run with `--tags=apply` and `models=europe`."
)


def advice(body: Body, model: CauseModel, has_metars: bool, settings: HoldingSettings) -> list[str]:
    """Why causes are unknown."""
    counts = body.periods["unknown_because"][body.periods["has_holding"]].value_counts()
    labelled = model.facts["labelled"]
    too_few = (
        f"there are too few regulations to learn from: {labelled['weather']} periods of weather and "
        f"{labelled['other']} of "
        f"other causes, where {settings.learning.fewest_of_each_cause} of each are needed"
    )
    lacking = body.periods[list(FEATURES)][body.periods["unknown_because"] == NO_WEATHER].isna().sum().idxmax()
    reasons = {
        NO_WEATHER: f"the weather is missing, stale or incomplete: most often its {lacking}."
        if has_metars or body.is_table
        else "no METARs were given.",
        NO_MODEL: f"{'the model was trained on simulated data' if model.is_trained else too_few}.",
        UNLIKE: "the weather is unlike the model's training climate. Train on this airport's own regulations.",
        UNSURE: f"neither cause reaches a chance of {model.threshold:g}.",
    }
    return [
        f"The cause is unknown in {counted(count, 'period')} with holding, as {reasons[why]}"
        for why, count in counts.items()
    ]


def lacks_model(body: Body) -> bool:
    return bool(body.periods["unknown_because"][body.periods["has_holding"]].isin([NO_MODEL]).any())


def cause_section(body: Body, unknowns: list[str]) -> Section:
    unknowns = [*unknowns, EUROPEAN_MODEL] if lacks_model(body) else unknowns
    if not body.has_causes:
        return Section("Causes", unknowns or ["There is no holding to explain."], body.simulated)
    measures = {name: label for name, label in _MEASURES.items() if name in body.shares}
    periods = body.periods[body.periods["has_holding"]]
    events = _by_event(periods)
    by_event, label = (events["fuel_t"], "Fuel (t)") if "fuel" in measures else (events["periods"], "Periods")
    origins = periods["cause_origin"].value_counts()
    rows = [
        {
            "Share of": label,
            "Weather": f"{share['weather']:.1%}",
            "90% interval": f"{share['low']:.1%} to {share['high']:.1%}",
        }
        | {"Under the shift": f"{share['shift_low']:.1%} to {share['shift_high']:.1%}"}
        | {"Other": f"{share['other']:.1%}", "Unknown": f"{share['unknown']:.1%}"}
        for name, label in measures.items()
        if (share := body.shares[name])
    ]
    return Section(
        "Causes",
        [
            *([body.paragraph()] if body.is_table else []),
            f"Of {len(periods):,} periods with holding, a regulation gives the cause of "
            f"{origins.get('given', 0):,} and the "
            f"model infers {origins.get('inferred', 0):,}. {periods['fuel_kg'].isna().sum():,} have no fuel "
            "figure, and "
            "count in every share but that of fuel.",
            Picture(
                "causes",
                "Left: each cause's share, with weather's interval in black and its range under the shift in white. "
                "Right: weather's share, by event. Mild means that the METAR shows little.",
                by_cause_and_event(body, measures, by_event, label),
            ),
            Grid("Weather's share. The interval and the range leave out the periods of unknown cause.", rows),
            Grid(
                "Weather's share, by event.",
                [
                    {"Event": event, "Periods": f"{its['periods']:,.0f}", "Fuel (t)": number(its["fuel_t"], ",.1f")}
                    for event, its in events.iterrows()
                ],
            ),
            "An inferred period counts by its weather_share: the chance of weather, given its METAR and how much "
            "holding it had. So these shares differ from a count of the cause column. The interval holds if like "
            "periods have like causes with and without a regulation. The range runs from that to the other extreme: "
            "each cause has its own weather and holding, and only their mix changes.",
            *([unknowns] if unknowns else []),
        ],
        body.simulated,
    )


def _by_event(periods: pd.DataFrame) -> pd.DataFrame:
    """Weather's part of the periods and of their fuel, so that the events add up to its share."""
    periods = periods[periods["weather_share"] > 0]
    event = periods["weather_event"].where(periods["cause"] == "weather", MILD).fillna("not known")
    part = periods["weather_share"]
    return pd.DataFrame({"periods": part, "fuel_t": part * periods["fuel_kg"] / 1000}).groupby(event).sum(min_count=1)
