"""Several angles on one question, reconciled into a report whose citations can be checked."""
