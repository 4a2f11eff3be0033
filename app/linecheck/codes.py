"""Every code that a note or an error can have, with its meaning.

They are types, so mypy refuses a code that is not listed here, and the OpenAPI document is written from them.
A chain of `|` would build each union anew for every code, which takes 20 ms at each start.
"""

from typing import Annotated, Any, Literal, Union, get_args

NoteCode = Union[  # noqa: UP007
    # How the data were read.
    Annotated[Literal["file_reading"], "Something in the file was guessed, converted or left out."],
    Annotated[Literal["name_matched"], "A column was taken for a name that differs in case or spaces."],
    Annotated[Literal["gap_marks"], "Marks or codes in a column were read as missing."],
    Annotated[Literal["gap_mark_kept"], "A word that may mean missing counts as a level."],
    Annotated[Literal["figures_as_text"], "A column that looks like numbers or dates was read as a category."],
    Annotated[Literal["dates_as_numbers"], "A column that looks like dates was read as numbers."],
    Annotated[Literal["codes_kept_apart"], "Two spellings of one number are different levels."],
    Annotated[Literal["spellings_merged"], "Spellings of one word were read as one level."],
    Annotated[Literal["value_labels"], "A file's value labels decided a column's type."],
    Annotated[Literal["response_coded"], "Which of the response's two values counts as 1."],
    Annotated[Literal["rows_repeated"], "Frequency weights repeat the rows."],
    Annotated[Literal["weights_as_trials"], "Whole weights on a yes or no were read as trials."],
    Annotated[Literal["rows_without_group"], "Rows that lack a value of `by` are in no group of the batch."],
    Annotated[Literal["references_differ"], "A category has another first level in some models of the batch."],
    # The fit.
    Annotated[Literal["panel_implied"], "Clusters or an order were taken from the absorbed columns."],
    Annotated[Literal["singletons"], "Some absorbed levels have one row."],
    Annotated[Literal["lag_step"], "How long one step of a lag is."],
    Annotated[Literal["singular_fit"], "A variance is zero, or a correlation is perfect."],
    Annotated[Literal["variances_not_identified"], "Other values of the variances would fit as well."],
    Annotated[Literal["few_groups"], "A variance rests on very few groups."],
    Annotated[Literal["random_walk"], "The errors carry over in full."],
    Annotated[Literal["no_intercept"], "R² is measured about zero."],
    Annotated[Literal["conclusion_changes"], "The classical and recommended intervals disagree about zero."],
    Annotated[Literal["thresholds_changed"], "The request changed the sizes from which a fault matters."],
    Annotated[Literal["refitted"], "How a statsmodels result was fitted again."],
    # Plots.
    Annotated[Literal["thinned"], "Plots show a sample of the rows."],
    Annotated[Literal["levels_left_out"], "A plot shows only some levels or groups."],
    Annotated[Literal["plots_left_out"], "Some variables or levels have no plot."],
    Annotated[Literal["plot_not_drawn"], "A plot that was asked for does not suit the model."],
    # Remedies.
    Annotated[Literal["search"], "How many changed models were tried."],
    Annotated[Literal["nothing_to_repair"], "No problem was found, or none could be looked for."],
    Annotated[Literal["no_full_remedy"], "No change ends every problem."],
    Annotated[Literal["already_allowed_for"], "The recommended errors allow for the problem."],
    Annotated[Literal["weights_move_estimates"], "Weights were turned down, as they move an estimate too far."],
    Annotated[Literal["likely_cluster"], "A column may name clusters."],
    Annotated[Literal["spare_columns"], "The residuals are related to columns outside the model."],
    # Effects.
    Annotated[Literal["smearing"], "The response's transform was undone by averaging over the residuals."],
    Annotated[Literal["smearing_misleads"], "Unequal spread biases that undoing."],
    Annotated[Literal["transform_undone"], "Figures are in the column's units, and the coefficients are not."],
    Annotated[Literal["transform_not_undone"], "Figures are on the scale of the transformed response."],
    Annotated[Literal["typical_values"], "Effects are on the median, as there is no finite mean."],
    Annotated[Literal["averaged_over_groups"], "Effects are averaged over the groups' random effects."],
    Annotated[Literal["rough_approximation"], "The exact likelihood would move a mixed model's coefficient."],
    Annotated[Literal["typical_group"], "Effects are for a group whose random effects are zero."],
    Annotated[Literal["at_own_exposure"], "Effects are counts at each row's own offset."],
    Annotated[Literal["zeros_averaged"], "Averages include the absorbed levels that hold only zeros."],
    Annotated[Literal["not_estimable"], "The data cannot tell an effect from another."],
    Annotated[Literal["not_defined"], "The formula has no value once a predictor is changed."],
    Annotated[Literal["no_interaction"], "The model does not let an effect differ between the groups asked for."],
    Annotated[Literal["extrapolated"], "A value chosen for a predictor lies beyond the data."],
    Annotated[Literal["variables_left_out"], "Categories of many levels are reported only on request."],
    # Comparisons of models, and of groups.
    Annotated[Literal["not_comparable"], "A model's likelihood cannot be compared with the others'."],
    Annotated[Literal["shared_rows"], "The models were refitted on the rows that they share."],
    Annotated[Literal["refitted_by_maximum_likelihood"], "REML fits were refitted to be compared."],
    Annotated[Literal["groups_not_fitted"], "Some groups give no interval."],
    Annotated[Literal["classical_intervals"], "The groups' intervals do not allow for dependence."],
    # Predictions.
    Annotated[Literal["missing_values"], "New rows with a missing value have no prediction."],
    Annotated[Literal["extrapolation"], "Some new rows are unlike any that were fitted."],
    Annotated[Literal["new_groups"], "Some new rows are in groups that were not fitted."],
    Annotated[Literal["new_rows_follow"], "The new rows were taken to follow the data in time."],
    Annotated[Literal["earlier_values_needed"], "Some new rows lack the earlier values that a lag needs."],
    Annotated[Literal["no_carry_over"], "No error is carried over from the fitted rows."],
    Annotated[Literal["shape_followed"], "The recommended bounds use the residuals' own quantiles."],
    Annotated[Literal["spread_followed"], "The recommended bounds follow an unequal spread."],
    Annotated[Literal["overdispersion_followed"], "The recommended bounds allow for overdispersion."],
    Annotated[Literal["spread_not_followed"], "The new rows lack the column that the spread changes with."],
    Annotated[Literal["weights_unknown"], "New rows without a weight or a number of trials have no bounds."],
    Annotated[Literal["level_unknown"], "New rows without a fitted level of `variance_by` have no bounds."],
    Annotated[Literal["no_prediction_interval"], "A yes or no has no prediction interval."],
    Annotated[Literal["separated"], "Separation leaves some new rows without an interval."],
    Annotated[Literal["unbounded"], "Some intervals have no finite limit on the response's scale."],
    Annotated[Literal["validation_alarm"], "The predictions do not match the new rows' own response."],
    Annotated[Literal["not_validated"], "The predictions could not be judged against that response."],
    # Validation.
    Annotated[Literal["own_rows"], "The predictions are of the rows that were fitted."],
    Annotated[Literal["certain_predictions"], "Some probabilities are exactly 0 or 1."],
    Annotated[Literal["few_large_errors"], "A few rows hold much of the error."],
    Annotated[Literal["features_left_out"], "Errors were not looked for along some columns."],
    Annotated[Literal["not_used"], "Some settings have no use for these predictions."],
]

ErrorCode = Union[  # noqa: UP007
    Annotated[Literal["unreadable_body"], "The body cannot be read."],
    Annotated[Literal["unauthorized"], "An API key is needed."],
    Annotated[Literal["not_found"], "There is nothing at this address."],
    Annotated[Literal["method_not_allowed"], "The address does not take this method."],
    Annotated[Literal["limit_exceeded"], "The request is over a limit."],
    Annotated[Literal["out_of_memory"], "The request needs too much memory."],
    Annotated[Literal["unsupported_media_type"], "The media type is not supported."],
    Annotated[Literal["invalid_request"], "The request is not valid."],
    Annotated[Literal["invalid_data"], "The data cannot be used."],
    Annotated[Literal["invalid_model"], "The model cannot be fitted."],
    Annotated[Literal["hung_up"], "The client hung up."],
    Annotated[Literal["internal_error"], "The service failed."],
    Annotated[Literal["not_installed"], "An optional package is missing."],
    Annotated[Literal["busy"], "The service is busy."],
    Annotated[Literal["worker_lost"], "The worker stopped."],
    Annotated[Literal["deadline_exceeded"], "The request took too long."],
]

Cause = Union[  # noqa: UP007
    Annotated[Literal["unreadable_file"], "The file is damaged, empty, or of a kind that is not read."],
    Annotated[Literal["malformed_table"], "The rows and columns do not make one table."],
    Annotated[Literal["unreadable_cell"], "A cell is not of its column's type."],
    Annotated[Literal["ambiguous_value"], "A number or a date could be read in two ways."],
    Annotated[Literal["unknown_column"], "No column has that name."],
    Annotated[Literal["unknown_level"], "No row has that value."],
    Annotated[Literal["unknown_predictor"], "The model has no such predictor or coefficient."],
    Annotated[Literal["bad_formula"], "A formula or an expression cannot be read or evaluated."],
    Annotated[Literal["impossible_value"], "A value is outside what its transform, family or role allows."],
    Annotated[Literal["irregular_times"], "The times repeat, or are not evenly spaced."],
    Annotated[Literal["too_few_rows"], "Too few rows are left for the model."],
    Annotated[Literal["no_variation"], "The response, a predictor or a grouping is the same throughout."],
    Annotated[Literal["no_finite_estimate"], "Separation leaves a coefficient without a finite estimate."],
    Annotated[Literal["not_converged"], "The fit did not converge."],
    Annotated[Literal["too_large"], "The formula, or a category in it, is over a limit."],
    Annotated[Literal["missing_setting"], "A field needs another that was not given."],
    Annotated[Literal["conflicting_settings"], "Two fields or terms cannot be used together."],
    Annotated[Literal["queue_full"], "Too many requests are waiting."],
    Annotated[Literal["bytes_held"], "Too many bytes of other requests are waiting."],
    Annotated[Literal["memory_shared"], "This request and others need too much memory together."],
]


def meanings(codes: Any) -> dict[str, str]:
    """Takes one of the types above."""
    return {get_args(literal)[0]: meaning for literal, meaning in map(get_args, get_args(codes))}
