import itertools
import math

import pytest

from agent.events import Usage
from evals.report.plot import plots
from evals.report.writing import write_report
from tests.evals.report.stored import spec_of, store


def cost_plot(folder, outcomes_and_costs):
    for at, (outcome, cost) in enumerate(outcomes_and_costs):
        store(folder / str(at), outcome, spec_of(model=f"m{at}"), usage={"reproducer": Usage(cost_usd=cost)})
    return plots(write_report([folder], folder).groups)[0]


def test_points_stand_at_the_ticks_of_their_cost_and_rate(tmp_path):
    plot = cost_plot(tmp_path, [("timeout", 0.5), ("verified", 1.5)])
    read = [(plot.x_ticks[point.x], plot.y_ticks[point.y]) for point in plot.points]
    assert read == [("$0.50", "0%"), ("$1.50", "100%")]


@pytest.mark.parametrize("cost", [0.0, 1.0])
def test_conditions_that_came_out_alike_keep_labels_that_can_be_read(tmp_path, cost):
    labels = [point.label for point in cost_plot(tmp_path, [("verified", cost)] * 4).points]
    assert min(itertools.starmap(math.dist, itertools.combinations(labels, 2))) > 12
