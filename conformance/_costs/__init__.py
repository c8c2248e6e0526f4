"""What a deviation costs, in points: on the user's files, or as stored from the public ones."""

from conformance._costs.cost import Cost, measure, totals
from conformance._costs.stored import stored_cost, stored_label
from conformance._costs.user_data import UserData, load_user_data

__all__ = ["Cost", "UserData", "load_user_data", "measure", "stored_cost", "stored_label", "totals"]
