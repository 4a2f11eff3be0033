"""The settings that errors and advice most often lead to."""

from linecheck.errors import pointer_to
from linecheck.prose import shorten
from linecheck.schemas.base import Action

NAME_CLUSTER = Action("Name the person, site or batch", "/model/cluster_by")
NAME_TIME = Action("Name the time", "/model/order_by")
NAME_WEIGHTS = Action("Name the weights", "/model/weights")
ROWS_IN_ORDER = Action("The rows are in time order", "/model/rows_in_time_order", True)
SURVEY_WEIGHTS = Action("They are survey weights", "/model/weight_type", "sampling")
AS_FREQUENCIES = Action("Read the weights as frequencies", "/model/weight_type", "frequency")
CHOOSE_ROWS = Action("Choose the rows to use", "/model/subset")
CHOOSE_ZEROS = Action("Choose the kind of zero part", "/model/zeros")
CHOOSE_TYPES = Action("Change the type of a column", "/model/column_types")
CHOOSE_HEADER = Action("Say how many rows lie above the header", "/skip_rows")
DECIMAL_MARKS = Action("The decimal mark is a point", "/decimal", "."), Action("It is a comma", "/decimal", ",")


def read_as(column: str, column_type: str) -> Action:
    return Action(
        f"Read {shorten(column)} as a {column_type}", pointer_to("model", "column_types", column), column_type
    )
