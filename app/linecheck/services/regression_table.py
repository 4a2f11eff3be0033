"""A regression table. Each model is fitted to its own rows, as a paper's are."""

import re

from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.models.notes import reading_notes
from linecheck.progress import announce
from linecheck.prose import ordinal
from linecheck.render.regression_table import TabledModel, table_of_models
from linecheck.schemas.base import Note
from linecheck.schemas.regression_table import RegressionTable
from linecheck.schemas.requests import RegressionTableRequest
from linecheck.services.fit_summary import fit_summary
from linecheck.services.focus import focus_on
from linecheck.verdicts.assessment import assess
from linecheck.verdicts.overall import verdict_on


def regression_table(table: Table, request: RegressionTableRequest) -> RegressionTable:
    models, notes = [], dict[str, Note]()
    for place, spec in enumerate(request.models):
        announce(f"model {place + 1} of {len(request.models)}")
        try:
            assessment = assess(table, spec, request.options)
            verdict = verdict_on(assessment, focus_on(assessment))
        except InputError as error:
            error.detail = f"In the {ordinal(place + 1)} model: {error.detail}"
            error.pointer = re.sub("^/model", f"/models/{place}", error.pointer)
            raise
        frame, confidence = assessment.frame, request.options.confidence
        models.append(TabledModel(frame.spec, fit_summary(assessment), verdict, confidence))
        notes |= {note.message: note for note in reading_notes(frame)}
    return table_of_models(models, request.names, request.standardized, request.digits, list(notes.values()))
