import pytest

from airside.holding.simulator import simulate_airport


@pytest.fixture(scope="module")
def airport():
    return simulate_airport(days=1, seed=2)


@pytest.fixture(scope="module")
def points(airport):
    return airport.points.head(3000)


@pytest.fixture
def holding(airside, points, tmp_path):
    """Runs the holding pipeline, which is the quickest, on tmp_path/in, with tmp_path/conf."""
    for name in ("in", "conf/local"):
        (tmp_path / name).mkdir(parents=True)
    points.to_csv(tmp_path / "in" / "day.csv", index=False)
    arguments = [
        "--pipeline=holding",
        f"--conf-source={tmp_path}/conf",
        f"--params=flights={tmp_path}/in,out={tmp_path}/out",
    ]

    def run(*more):
        return airside(*arguments, *more)

    run.arguments = arguments
    return run
