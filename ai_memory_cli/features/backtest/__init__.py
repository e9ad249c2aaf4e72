"""What forgetting would have cost, from the vault's own history."""

from typing import TYPE_CHECKING

from ...core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.features.backtest as here

    from . import backtest, commands, lives, tune
else:
    here = OnDemand(__name__)

Backtest = here.backtest.Backtest
Folder = here.backtest.Folder
Outcome = here.backtest.Outcome
PolicyOutcome = here.backtest.PolicyOutcome
TooLittleHistoryError = here.tune.TooLittleHistoryError
Tuned = here.tune.Tuned
NoHistoryError = here.lives.NoHistoryError

COMMANDS = {"Forgetting": {"backtest": here.commands.backtest, "tune": here.commands.tune}}
RULE_COST = here.backtest.cost_for


class Methods:
    backtest = here.backtest.backtest
    tune = here.tune.tune
