"""What a deviation costs, in points: on the user's files, or as stored from the public ones."""

from conformance.impact.cost import Cost, measure, stored_cost, stored_costs, stored_label, why_no_figure
from conformance.impact.observed import BENCHMARK, Impact, Measurement, causes_in, measure_impact
from conformance.impact.safety import Safety, safety_of
from conformance.impact.user_data import Standing, UserData, load_user_data
