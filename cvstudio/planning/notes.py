"""What the planner has to say while it completes a study."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from cvstudio.errors import Mend
from cvstudio.findings import Finding, Severity
from cvstudio.i18n import Message, message, plural_message
from cvstudio.questions import Question
from cvstudio.study import Data


@dataclass
class Notes:
    findings: list[Finding] = field(default_factory=list)
    # Why a recommended value was chosen: "task", "positive", "columns", "splitter", "test_set", "metric", "search".
    reasons: dict[str, Message] = field(default_factory=dict)
    left_out: dict[str, Message] = field(default_factory=dict)  # why a column is no feature
    questions: list[Question] = field(default_factory=list)

    def add(
        self, code: str, severity: Severity, text: Message, columns: Iterable[str] = (), mend: Mend | None = None
    ) -> None:
        self.findings.append(Finding(code, severity, text, tuple(columns), mend))


def data_mend(label: Message, **settings: Any) -> Mend:
    return Mend(label, {"data": settings})


def choose_for_me(*settings: str) -> Mend:
    return data_mend(message("Choose it for me"), **dict.fromkeys(settings))


def leave_out(name: str, data: Data) -> Mend:
    return data_mend(message("Leave it out"), ignore=[*data.ignore, name])


RECOMMENDED_METHOD = Mend(message("Use the recommended method"), {"splitter": None})
RECOMMENDED_METRICS = Mend(message("Use the recommended metrics"), {"metrics": None})


def untargeted_text(count: int, target: str) -> Message:
    return plural_message(
        "{count:,} row has no value for “{target}” and was set aside.",
        "{count:,} rows have no value for “{target}” and were set aside.",
        count,
        target=target,
    )
