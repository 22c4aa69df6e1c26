"""The section that says why flights held, and what to do where that is unknown."""

from airside.holding.causes.attribution import NO_MODEL, NO_WEATHER, UNLIKE, UNSURE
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
    "additional": "Additional time",
}
_EUROPEAN_MODEL = (
    "To use the model of 45 European airports, train it once with `kedro run --pipeline=holding --params "
    "holding_table=public:holdings,out=europe`, then repeat this run with `--tags=apply` and `models=europe`."
)


def advice(body: Body, model: CauseModel, has_metars: bool, settings: HoldingSettings) -> list[str]:
    """Why causes are unknown, and what to do about it."""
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
        NO_MODEL: f"{'the model was trained on simulated data' if model.boosters else too_few}. {_EUROPEAN_MODEL}",
        UNLIKE: "the weather is unlike the model's training climate. Train on this airport's own regulations.",
        UNSURE: f"neither cause reaches a chance of {model.threshold:g}.",
    }
    return [
        f"The cause is unknown in {counted(count, 'period')} with holding, as {reasons[why]}"
        for why, count in counts.items()
    ]


def cause_section(body: Body, unknowns: list[str]) -> Section:
    if not body.has_causes:
        return Section("Causes", unknowns or ["There is no holding to explain."], body.simulated)
    measures = {name: label for name, label in _MEASURES.items() if name in body.shares}
    periods = body.periods[body.periods["has_holding"]]
    weather = periods[periods["cause"] == "weather"].fillna({"weather_event": "not known"}).groupby("weather_event")
    by_event, label = (
        (weather["fuel_kg"].sum() / 1000, "Fuel (t)") if "fuel" in measures else (weather.size(), "Periods")
    )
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
            f"Of {len(periods):,} periods with holding, a regulation gives the cause of "
            f"{origins.get('given', 0):,} and the "
            f"model infers {origins.get('inferred', 0):,}. {periods['fuel_kg'].isna().sum():,} have no fuel "
            "figure, and "
            "count in every share but that of fuel.",
            Picture(
                "causes",
                "Left: each cause's share, with weather's interval in black and its range under the shift in white. "
                "Right: periods whose cause is weather, by event. Mild means that the METAR shows little.",
                by_cause_and_event(body, measures, by_event, label),
            ),
            Grid("Weather's share. The interval and the range leave out the periods of unknown cause.", rows),
            Grid(
                "Periods whose cause is weather, by event.",
                [
                    {
                        "Event": event,
                        "Periods": f"{len(its):,}",
                        "Fuel (t)": number(its["fuel_kg"].sum(min_count=1) / 1000, ",.1f"),
                    }
                    for event, its in weather
                ],
            ),
            "An inferred period counts by its chance of weather, so these shares differ from a count of the cause "
            "column. "
            "The interval holds if like weather means like causes with and without a regulation. The range runs from "
            "that to the other extreme: each cause has its own weather, and only their mix changes.",
            *([unknowns] if unknowns else []),
        ],
        body.simulated,
    )
