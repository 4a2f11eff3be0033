// The table as a model reads it.

import { isSet } from "../model/settings.js";
import { useAnswer } from "./answers.js";
import * as questions from "./questions.js";

/** The answer for the table with the model's own types. Its `asRead` is the table without them. */
export function useTable(work, reading, model) {
  const plain = useAnswer(questions.table(work, reading));
  const isInTable = ([name]) => plain.value?.columns.some((column) => column.name === name);
  const types = Object.fromEntries(Object.entries(model?.column_types ?? {}).filter(isInTable));
  const typed = useAnswer(isSet(types) && questions.table(work, reading, types));
  return { ...(isSet(types) ? typed : plain), asRead: plain.value };
}
