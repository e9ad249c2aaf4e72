"""Looking a vault over for what is stuck or at risk."""

from typing import TYPE_CHECKING

from ..core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.doctor as here

    from . import commands, doctor
else:
    here = OnDemand(__name__)

Checkup = here.doctor.Checkup
Finding = here.doctor.Finding

COMMANDS = {"Upkeep": {"doctor": here.commands.doctor}}


class Methods:
    doctor = here.doctor.doctor
