"""What is raised when the data, the model or the options cannot be used."""


class InputError(ValueError):
    """Bad input. `detail` names the cause and the way out; `pointer` is a JSON pointer to the field at fault."""

    def __init__(self, detail: str, pointer: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.pointer = pointer
        self.faults: list[tuple[str, str]] = []
        """Each pointer and detail, when several fields are at fault."""
        self.sheets: list[str] | None = None
        """Every sheet of a workbook, when one could not be read."""


class DataError(InputError):
    """The data cannot be used."""


class ModelError(InputError):
    """The model cannot be fitted."""


class LimitError(InputError):
    """The work is over one of the limits in force."""


def pointer_to(*path: str | int) -> str:
    return "".join("/" + str(step)[:80].replace("~", "~0").replace("/", "~1") for step in path)
