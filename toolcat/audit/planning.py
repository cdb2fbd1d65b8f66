"""What to do first, in order of what matters."""

from toolcat.audit import mending, saving
from toolcat.audit.actions import Action, Invocation
from toolcat.audit.loading_steps import loading_steps
from toolcat.audit.measuring import Audit

_WORTHWHILE_SHARE = 0.01
_FEWEST_TOKENS = 20


def plan_actions(audit: Audit, invocation: Invocation) -> list[Action]:
    """Return the steps: what breaks a client, then the savings from the largest down, then what misleads a model."""
    loading, savings = list(loading_steps(audit, invocation)), list(saving.saving_steps(audit, invocation))
    everything = audit.rows[0]
    is_refused = everything.broken_limit or not everything.fits
    if not is_refused:
        savings += loading
    least = max(_FEWEST_TOKENS, _WORTHWHILE_SHARE * audit.counts.totals.full)
    return [
        *(loading if is_refused else []),
        *mending.error_steps(audit, invocation),
        *sorted((action for action in savings if _saving(action) >= least), key=_saving, reverse=True),
        *mending.warning_steps(audit, invocation),
        *saving.batching_steps(audit, invocation),
    ]


def _saving(action: Action) -> int:
    return action.saves or 0
